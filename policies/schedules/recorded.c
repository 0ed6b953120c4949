#include "policies/schedule.h"

typedef struct {
    uint64_t first_time, ordinal;
    uint32_t sm;
} placement;

typedef struct {
    const schedule_setup *setup;
    placement *blocks; // by ordinal at first, then by SM and time
    uint64_t *next;    // by SM
} recording;

static uint64_t ordinal_of(const schedule_setup *setup, uint64_t block) {
    uint64_t low = 0, high = MIN(block, setup->blocks - 1);
    if (launch_reader_block(setup->reader, high) == block)
        return high;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (launch_reader_block(setup->reader, middle) < block)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int by_time(const placement *a, const placement *b) {
    return a->first_time != b->first_time ? ORDER_OF(a->first_time, b->first_time)
                                          : ORDER_OF(a->sm, b->sm);
}

static void note_run(void *context, int thread, const record_run *run) {
    (void)thread;
    recording *r = context;
    placement seen = {record_time(run->begin), ordinal_of(r->setup, run->warp.block), run->warp.sm};
#pragma omp critical(recorded_schedule)
    if (by_time(&seen, &r->blocks[seen.ordinal]) < 0)
        r->blocks[seen.ordinal] = seen;
}

static int by_sm_and_time(const void *left, const void *right) {
    const placement *a = left, *b = right;
    if (a->sm != b->sm)
        return ORDER_OF(a->sm, b->sm);
    return by_time(a, b) ? by_time(a, b) : ORDER_OF(a->ordinal, b->ordinal);
}

static void end(void *state) {
    recording *r = state;
    free(r->blocks);
    free(r->next);
    free(r);
}

static bool queue_by_sm(recording *r, schedule_setup *setup, ws_error *error) {
    qsort(r->blocks, setup->blocks, sizeof(placement), by_sm_and_time);
    uint32_t highest = r->blocks[setup->blocks - 1].sm;
    if (highest == WS_UNKNOWN_SM)
        return FAIL(error,
                    "%s: launch %zu does not record where its blocks ran, which --schedule "
                    "recorded needs",
                    setup->trace->name, setup->launch + 1);
    if (highest >= setup->sms)
        return FAIL(error,
                    "%s: launch %zu ran on SM %u, but the GPU has %u SMs: choose another "
                    "--gpu, or --set sms=%u",
                    setup->trace->name, setup->launch + 1, highest, setup->sms, highest + 1);
    setup->follows_times = setup->trace->launches.items[setup->launch].info.flags & WS_LAUNCH_TIMED;
    setup->first_time = UINT64_MAX;
    for (uint64_t i = setup->blocks; i--;) {
        r->next[r->blocks[i].sm] = i;
        setup->first_time = MIN(setup->first_time, r->blocks[i].first_time);
    }
    return true;
}

static void *begin(schedule_setup *setup, ws_error *error) {
    recording *r = NEW(recording, 1);
    *r = (recording){setup, NEW(placement, setup->blocks), NEW(uint64_t, setup->sms)};
    for (uint64_t i = 0; i < setup->blocks; i++)
        r->blocks[i] = (placement){UINT64_MAX, i, WS_UNKNOWN_SM};
    if (launch_scan(setup->trace, setup->launch, note_run, r, error) &&
        queue_by_sm(r, setup, error))
        return r;
    end(r);
    return NULL;
}

static uint32_t take(void *state, uint32_t sm, uint32_t room, uint64_t *ordinals) {
    (void)room;
    recording *r = state;
    if (r->next[sm] == r->setup->blocks || r->blocks[r->next[sm]].sm != sm)
        return 0;
    *ordinals = r->blocks[r->next[sm]++].ordinal;
    return 1;
}

static const schedule recorded = {
    .description = {.name = "recorded",
                    .summary = "Runs each block on its recorded SM, and each record at its "
                               "recorded cycle where the trace has one"},
    .begin = begin,
    .take = take,
    .end = end,
};
REGISTER(schedules, recorded);
