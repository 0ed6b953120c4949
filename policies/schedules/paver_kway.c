#include "policies/paver.h"

static bool plan(partitioner *p, block_queues *q, ws_error *error) {
    uint32_t *ends = NEW(uint32_t, q->sms);
    bool ok = divide(p, q->order, p->graph.vertices, q->sms, ends, error);
    for (uint32_t sm = 0, start = 0; ok && sm < q->sms; start = ends[sm++]) {
        order_by_spanning_tree(p, q->order + start, ends[sm] - start);
        queues_cut(q, ends[sm]);
    }
    free(ends);
    return ok;
}

static void *begin(schedule_setup *setup, ws_error *error) {
    return paver_begin(setup, plan, error);
}

static const schedule paver_kway = {
    .description = {"paver-kway",
                    "Divides the block graph into a part for each SM, each in spanning-tree order",
                    {STEAL_PARAMETER("yes")}},
    .rearranges = true,
    .begin = begin,
    .take = queues_take,
    .end = queues_free,
};
REGISTER(schedules, paver_kway);
