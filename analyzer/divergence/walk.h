// Visits a launch block by block, with each warp's records in program order.
#pragma once

#include "base/parallel.h"
#include "traces/launch_reader.h"

typedef struct {
    launch_reader *reader;
    shared_failure *failure;
    int thread; // below omp_get_max_threads()
    uint32_t warps;
    warp_cursor cursors[WS_MAX_BLOCK_THREADS / WS_LANES];
} block_walk;

typedef void block_visitor(void *context, block_walk *walk);

// Each thread gets its blocks in ascending order.
bool launch_walk(const trace *t, size_t launch, bool parallel, block_visitor *visit, void *context,
                 ws_error *error);

void walk_advance(block_walk *walk, uint32_t warp);

#define FOR_EACH_RUN(each, walk, warp)                                                             \
    for (const record_run *(each) = &(walk)->cursors[warp].run; (each)->begin;                     \
         walk_advance(walk, warp))
