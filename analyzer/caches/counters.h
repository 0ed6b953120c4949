// What a replay counts, and the columns that show it.
#pragma once

#include "base/table.h"

// Each kind of request that goes through the coalescer.
typedef enum {
    GLOBAL_LOAD,
    GLOBAL_STORE,
    GLOBAL_ATOMIC,
    LOCAL_LOAD,
    LOCAL_STORE,
    TRAFFIC_KINDS
} traffic_kind;

// How the sectors of loads fared in L1.
typedef struct {
    uint64_t hits, pending_hits, sector_misses, line_misses, bypasses;
} load_counts;

// Only uint64_t members, so that rows can be added as arrays.
typedef struct {
    struct {
        uint64_t requests, sectors;
    } traffic[TRAFFIC_KINDS];
    uint64_t smem_wavefronts[WS_ATOMIC + 1]; // by ws_kind
    load_counts l1_loads, l1_local_loads;
    uint64_t l1_store_hits;
    uint64_t l2_read_sectors, l2_read_hits, l2_merged_reads;
    uint64_t l2_write_sectors, l2_write_allocations, l2_atomic_sectors;
    uint64_t dram_read_sectors, dram_write_sectors;
} counters;

void counters_add(counters *sum, const counters *more);

static inline uint64_t load_misses(const load_counts *loads) {
    return loads->sector_misses + loads->line_misses + loads->bypasses;
}

// The text form shows only the main ones.
void counters_add_columns(table *t);
void counters_put(table *t, const counters *c);
