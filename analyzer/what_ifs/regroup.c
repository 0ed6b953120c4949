// Holds back a batch of warps, sorts their threads' work in each loop by its trip count, and gives
// it out again, longest first. What lies outside the loops stays where it is.
#include "analyzer/what_ifs/rounds.h"

enum { THREADS };
enum { MOST_HELD_BYTES = 128 << 20 };

// One thread's part in a visit.
typedef struct {
    uint32_t loop, trips, begin, end; // the last two in `accesses`
} task;

// A visit, or else a record.
typedef struct {
    ws_warp warp;
    const loop *loop;
    uint32_t width;
    uint64_t time_or_place; // the visit's time, or the record's place in `words`
} step;

typedef struct {
    rewrite *job;
    VECTOR(step) steps;
    VECTOR(task) tasks;
    lane_access_list accesses;
    count_list words;
    loop_round round;
    uint64_t first_thread; // of the batch, in the grid
} batch;

static int longest_first(const void *left, const void *right) {
    const task *a = left, *b = right;
    if (a->loop != b->loop)
        return ORDER_OF(a->loop, b->loop);
    return a->trips != b->trips ? ORDER_OF(b->trips, a->trips) : ORDER_OF(a->begin, b->begin);
}

static void write_visit(batch *b, const step *s, task *tasks, uint32_t count) {
    const lane_access *all = b->accesses.items;
    for (uint32_t trip = 0; count && trip < tasks[0].trips; trip++) {
        for (uint32_t lane = 0; lane < count && trip < tasks[lane].trips; lane++) {
            task *t = &tasks[lane];
            t->begin = (uint32_t)(round_take(&b->round, lane, all + t->begin, all + t->end) - all);
        }
        round_write(&b->round, b->job, 0, s->loop, &s->warp, s->time_or_place);
        b->job->new_iterations++;
    }
}

static void write_batch(batch *b) {
    const loop_list *loops = &b->job->profile->loops;
    VECTOR_SORT(b->tasks, longest_first);
    struct {
        size_t next, end;
    } *left = allocate(loops->count, sizeof *left);
    for (size_t i = b->tasks.count; i--;) {
        left[b->tasks.items[i].loop].next = i;
        left[b->tasks.items[i].loop].end = MAX(left[b->tasks.items[i].loop].end, i + 1);
    }
    for (const step *s = b->steps.items; s < b->steps.items + b->steps.count; s++) {
        if (!s->loop) {
            rewrite_put(b->job, 0, &s->warp, (const record *)(b->words.items + s->time_or_place));
            continue;
        }
        size_t number = (size_t)(s->loop - loops->items);
        uint32_t count = (uint32_t)MIN(left[number].end - left[number].next, s->width);
        write_visit(b, s, b->tasks.items + left[number].next, count);
        left[number].next += count;
    }
    free(left);
    b->steps.count = b->tasks.count = b->accesses.count = b->words.count = 0;
}

static void make_room(batch *b, const ws_warp *warp) {
    uint64_t thread =
        warp->block * launch_block_threads(b->job->profile->info) + warp->warp * WS_LANES;
    size_t held = b->steps.count * sizeof(step) + b->tasks.count * sizeof(task) +
                  b->accesses.count * sizeof(lane_access) + b->words.count * sizeof(uint64_t);
    uint64_t group = (uint64_t)b->job->values[THREADS];
    if (held > MOST_HELD_BYTES || thread / group != b->first_thread / group) {
        write_batch(b);
        b->first_thread = thread;
    }
}

static void hold_visit(void *context, int thread, const loop_visit *visit) {
    (void)thread;
    batch *b = context;
    make_room(b, &visit->warp);
    VECTOR_PUSH(b->steps, (step){visit->warp, visit->loop, visit->width, visit->time});
    for (size_t lane = 0; lane < WS_LANES; lane++) {
        const lane_access_list *list = &visit->accesses[lane];
        uint32_t begin = (uint32_t)b->accesses.count;
        for (size_t i = 0; i < list->count; i++)
            VECTOR_PUSH(b->accesses, list->items[i]);
        if (list->count)
            VECTOR_PUSH(b->tasks, (task){(uint32_t)(visit->loop - b->job->profile->loops.items),
                                         visit->trips[lane], begin, (uint32_t)b->accesses.count});
    }
}

static void hold_record(void *context, int thread, const ws_warp *warp, const record *r) {
    (void)thread;
    batch *b = context;
    make_room(b, warp);
    VECTOR_PUSH(b->steps, (step){*warp, .time_or_place = b->words.count});
    append_record(&b->words, r);
}

static bool write_sorted(rewrite *job, void *loops, ws_error *error) {
    batch b = {.job = job};
    bool ok =
        read_visits(job->profile, &(visit_job){loops, true, hold_visit, hold_record, &b}, error);
    write_batch(&b);
    void *lists[] = {b.steps.items, b.tasks.items, b.accesses.items, b.words.items, b.round.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    return ok;
}

static const what_if regroup = {
    .description = {.name = "regroup",
                    .summary =
                        "Puts threads with similar trip counts into the same warps, as sorting "
                        "vertices by degree would",
                    .parameters = {[THREADS] = {"threads", "1048576",
                                                "sort among this many at a time", WS_WHOLE_NUMBER,
                                                WS_LANES, UINT32_MAX}}},
    .assumptions = "a thread's work in an uneven loop moves to another thread, longest first, and "
                   "keeps its addresses. Sorting is free, and the data is not reordered to match.",
    .needs_loops = true,
    .plan = plan_uneven_loops,
    .write = write_sorted,
};
REGISTER(what_ifs, regroup);
