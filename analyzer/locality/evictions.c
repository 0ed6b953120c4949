// Which instructions' lines push which others' out of L1, and the misses that follow.
#include "analyzer/locality/analysis.h"

#include <omp.h>

enum { MOST_PAIRS = 1000 };

typedef struct {
    uint64_t evictions, misses;
} pair_counts;

// A pair is the evicting PC above the one that had brought the victim in.
NUMBER_MAP(pairs, pair_counts) // NOLINT(clang-analyzer-*): inside khash
typedef khash_t(pairs) pair_map;

typedef struct {
    uint32_t number, pc;
} resident_line;

typedef struct {
    VECTOR(resident_line) slots;
    count_list last_evictions; // pairs, by line number
    APART_FROM_OTHER_THREADS;
} sm_evictions;

typedef struct {
    table *out;
    sm_evictions *sms;
    pair_map **threads;
} evictions;

static void start(void *state, locality_run *run) {
    // Only a kept L1 has the lines of another kernel.
    const column columns[] = {
        {"victim_kernel", "victim's kernel", "", "The kernel that brought the evicted line in",
         COLUMN_TEXT, COLUMN_KERNEL | (run->setup->keep_l1 ? 0 : COLUMN_DATA_ONLY)},
        {"victim_pc", "victim's PC", "", "The instruction that brought it in", COLUMN_ADDRESS, 0},
        {"victim_line", "victim's line", "", "That instruction's source line", COLUMN_COUNT,
         COLUMN_ID | COLUMN_OPTIONAL},
        {"evictions", NULL, "lines", "Lines of the victim that this one evicted", COLUMN_COUNT, 0},
        {"misses", "later misses", "sectors",
         "Capacity and conflict misses on those lines, until they were next evicted", COLUMN_COUNT,
         0},
    };
    evictions *e = state;
    e->out = add_pc_table(run, "evictions", "Who evicts whom from L1", columns, COUNT_OF(columns));
    e->out->text_rows = FEW_TEXT_ROWS;
    e->sms = NEW(sm_evictions, run->setup->gpu->sms);
    e->threads = NEW(pair_map *, (size_t)omp_get_max_threads());
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        e->threads[thread] = kh_init(pairs);
}

// The slots need no clearing: each is filled before anything is evicted from it.
static void begin_launch(void *state, locality_run *run) {
    for (size_t sm = 0; run->start.l1_emptied && sm < run->setup->gpu->sms; sm++)
        ((evictions *)state)->sms[sm].last_evictions.count = 0;
}

static void on_l1(void *state, const locality_run *run, const l1_batch *batch) {
    evictions *e = state;
    sm_evictions *sm = &e->sms[batch->sm];
    pair_map *counts = run->start.selected ? e->threads[omp_get_thread_num()] : NULL;
    for (const l1_access *a = batch->accesses; a < batch->accesses + batch->count; a++) {
        uint32_t lost = a->is_global_load && counts ? lost_sectors(a) : 0;
        if (lost && a->number < sm->last_evictions.count && sm->last_evictions.items[a->number])
            pairs_at(counts, sm->last_evictions.items[a->number])->misses += lane_count(lost);
        if (!a->allocated)
            continue;
        VECTOR_COVER(sm->slots, (size_t)a->slot + 1);
        uint32_t pc = run->pc_of_site[a->site];
        if (a->victim != NO_SLOT) {
            const resident_line *slot = &sm->slots.items[a->victim];
            uint64_t pair = (uint64_t)pc << 32 | slot->pc;
            VECTOR_COVER(sm->last_evictions, batch->index.lines.count);
            sm->last_evictions.items[slot->number] = pair;
            if (counts)
                pairs_at(counts, pair)->evictions++;
        }
        sm->slots.items[a->slot] = (resident_line){a->number, pc};
    }
}

static uint64_t bytes(const void *state, const locality_run *run) {
    const evictions *e = state;
    uint64_t sum = 0;
    for (size_t sm = 0; sm < run->setup->gpu->sms; sm++)
        sum += VECTOR_BYTES(e->sms[sm].slots) + VECTOR_BYTES(e->sms[sm].last_evictions);
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        sum += MAP_BYTES(e->threads[thread]);
    return sum;
}

typedef struct {
    uint64_t pair;
    pair_counts counts;
} pair_row;

static int worst_first(const void *left, const void *right) {
    const pair_row *a = left, *b = right;
    if (a->counts.misses != b->counts.misses)
        return ORDER_OF(b->counts.misses, a->counts.misses);
    if (a->counts.evictions != b->counts.evictions)
        return ORDER_OF(b->counts.evictions, a->counts.evictions);
    return ORDER_OF(a->pair, b->pair);
}

static void put_pair(table *out, const locality_run *run, pair_row row) {
    const tally_group *victim = &run->pcs.rows.groups.items[(uint32_t)row.pair];
    put_pc(out, &run->pcs, (uint32_t)(row.pair >> 32));
    put_key(out, &run->pcs.rows, victim, KERNEL_KEY);
    put_key(out, &run->pcs.rows, victim, PC_KEY);
    put_key(out, &run->pcs.rows, victim, LINE_KEY);
    table_put_count(out, row.counts.evictions);
    table_put_count(out, row.counts.misses);
}

static void put_pairs(table *out, locality_run *run, const pair_map *pairs) {
    VECTOR(pair_row) rows = {0};
    for (khint_t at = 0; at != kh_end(pairs); at++)
        if (kh_exist(pairs, at))
            VECTOR_PUSH(rows, (pair_row){kh_key(pairs, at), kh_val(pairs, at)});
    VECTOR_SORT(rows, worst_first);
    for (size_t i = 0; i < MIN(rows.count, MOST_PAIRS); i++)
        put_pair(out, run, rows.items[i]);
    if (rows.count > MOST_PAIRS)
        results_note(run->results, "Evictions are listed for the worst %d of %zu pairs of PCs.",
                     MOST_PAIRS, rows.count);
    // Evictions that cost no miss are not worth a reader's time.
    out->flags |= rows.count && rows.items[0].counts.misses ? 0 : TABLE_DATA_ONLY;
    free(rows.items);
}

static void finish(void *state, locality_run *run) {
    evictions *e = state;
    for (int thread = 1; thread < omp_get_max_threads(); thread++) {
        pair_map *more = e->threads[thread];
        for (khint_t at = 0; at != kh_end(more); at++) {
            if (!kh_exist(more, at))
                continue;
            pair_counts *sum = pairs_at(e->threads[0], kh_key(more, at));
            sum->evictions += kh_val(more, at).evictions;
            sum->misses += kh_val(more, at).misses;
        }
        kh_destroy(pairs, more);
    }
    put_pairs(e->out, run, e->threads[0]);
    kh_destroy(pairs, e->threads[0]);
    for (size_t sm = 0; sm < run->setup->gpu->sms; sm++) {
        free(e->sms[sm].slots.items);
        free(e->sms[sm].last_evictions.items);
    }
    free(e->sms);
    free(e->threads);
}

const locality_analysis eviction_analysis = {
    .tables = {"evictions"},
    .needs = NEEDS_STACKS,
    .state_bytes = sizeof(evictions),
    .start = start,
    .begin_launch = begin_launch,
    .on_l1 = on_l1,
    .bytes = bytes,
    .finish = finish,
};
