// Counts by instruction, on many threads.
#pragma once

#include "analyzer/locality/pc_catalog.h"

typedef VECTOR(uint64_t) count_list;

// `width` counts for each PC.
typedef struct {
    size_t width;
    count_list *threads, total;
} pc_counters;

pc_counters pc_counters_new(size_t width);
void pc_counters_free(pc_counters *c);
// Makes room for every PC that has been met.
void pc_counters_cover(pc_counters *c, const pc_catalog *pcs);
// Those of the calling thread, for all PCs.
uint64_t *pc_counters_mine(const pc_counters *c);
// Moves the threads' counts of a PC to its total, which it returns, and adds them to any `sum`.
const uint64_t *pc_counters_gather(pc_counters *c, uint32_t pc, uint64_t *sum);
// The same for all the global loads of a launch.
void pc_counters_gather_launch(pc_counters *c, pc_catalog *pcs, size_t launch, uint64_t *sum);
