#include "policies/paver.h"

static bool plan(partitioner *p, block_queues *q, ws_error *error) {
    (void)error;
    uint32_t blocks = p->graph.vertices;
    order_by_spanning_tree(p, q->order, blocks);
    for (uint64_t end = 0; end < blocks;) {
        end += q->cuts.count <= q->sms ? q->resident_blocks : 1;
        queues_cut(q, MIN(end, blocks));
    }
    return true;
}

static void *begin(schedule_setup *setup, ws_error *error) {
    return paver_begin(setup, plan, error);
}

static const schedule paver_mst = {
    .description = {.name = "paver-mst",
                    .summary = "Orders blocks along a maximum spanning tree of their graph; fills "
                               "each SM from that, then deals singly"},
    .rearranges = true,
    .begin = begin,
    .take = queues_take,
    .end = queues_free,
};
REGISTER(schedules, paver_mst);
