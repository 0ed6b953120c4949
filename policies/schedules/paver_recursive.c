// Sibling parts follow one another, so they run at about the same time and share data in L2.
#include "policies/paver.h"

static bool halve(partitioner *p, block_queues *q, uint32_t start, uint32_t end, ws_error *error) {
    uint32_t count = end - start, middle = start + count / 2;
    if (count <= q->resident_blocks) {
        queues_cut(q, end);
        return true;
    }
    return bisect(p, q->order + start, count, count / 2, error) &&
           halve(p, q, start, middle, error) && halve(p, q, middle, end, error);
}

static bool plan(partitioner *p, block_queues *q, ws_error *error) {
    return halve(p, q, 0, p->graph.vertices, error);
}

static void *begin(schedule_setup *setup, ws_error *error) {
    return paver_begin(setup, plan, error);
}

static const schedule paver_recursive = {
    .description = {"paver-recursive",
                    "Halves the block graph until each part fits an SM, and deals out the parts",
                    {STEAL_PARAMETER("yes")}},
    .rearranges = true,
    .begin = begin,
    .take = queues_take,
    .end = queues_free,
};
REGISTER(schedules, paver_recursive);
