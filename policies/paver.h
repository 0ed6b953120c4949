// PAVER (Tripathy et al., TACO 2021) plans a launch from its block locality graph. The three plans
// follow second-hand descriptions, and were not checked against the paper.
#pragma once

#include "policies/partition.h"
#include "policies/queues.h"

// Rearranges the queues' order, and cuts it into runs.
typedef bool paver_plan(partitioner *p, block_queues *q, ws_error *error);

static inline block_queues *paver_begin(const schedule_setup *setup, paver_plan *plan,
                                        ws_error *error) {
    partitioner p;
    block_queues *q = queues_new(setup, STEAL_EXCESS);
    bool ok = partitioner_open(&p, setup, error) && plan(&p, q, error);
    partitioner_free(&p);
    if (!ok)
        queues_free(q);
    return ok ? q : NULL;
}
