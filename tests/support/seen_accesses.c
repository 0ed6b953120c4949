#include "tests/support/seen_accesses.h"

static void see_launch(void *context, const launch_start *start) {
    ((seen_accesses *)context)->launch = start->launch;
}

static void see_request(void *context, const request *q, const l1_outcome *outcomes) {
    seen_accesses *seen = context;
    for (uint32_t i = 0; i < q->line_count; i++)
        VECTOR_PUSH(seen->list,
                    (seen_access){seen->launch, seen->list.count, q->time, q->warp.block,
                                  q->warp.sm, q->warp.warp, q->site_number, q->lines[i],
                                  outcomes[i], i, q->line_count, q->warp_age, q->resident_warps});
}

static int by_clock(const void *left, const void *right) {
    const seen_access *a = left, *b = right;
    if (a->time / STEP_CYCLES != b->time / STEP_CYCLES)
        return ORDER_OF(a->time, b->time);
    return a->sm != b->sm ? ORDER_OF(a->sm, b->sm) : ORDER_OF(a->order, b->order);
}

seen_accesses accesses_of(const trace *t, const gpu *g, replay_options options) {
    seen_accesses seen = {0};
    options.on_launch = see_launch;
    options.on_request = see_request;
    options.context = &seen;
    replay_total(t, g, options);
    VECTOR_SORT(seen.list, by_clock);
    return seen;
}
