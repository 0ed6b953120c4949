// One SM's L1, and the requests that it serves: see l1_serve.c.
#pragma once

#include "analyzer/caches/l2.h"

enum { FILL_FRACTION_BITS = 8 }; // the fill rate is kept in 256ths of a cycle

// What became of one line of a request.
typedef struct {
    uint32_t slot;   // NO_SLOT if the line is not in the cache afterwards
    uint32_t victim; // the slot of the line that it displaced, or NO_SLOT
    uint64_t victim_line;
    uint8_t hits, pending, misses; // sectors; a bypass is a miss
    bool missed;                   // its tag
    bool bypassed;
} l1_outcome;

typedef struct {
    const record *record;
    const ws_site *site;
    ws_warp warp; // with the SM that it is replayed on
    uint64_t block_ordinal;
    uint64_t time;
    uint16_t cycle; // of that time, within its window: for a message
    uint32_t row;   // of the counters that it counts towards
    uint32_t warp_age, resident_warps;
    const line_access *lines;
    uint32_t line_count;
} request;

typedef struct l1_cache l1_cache;
// Counts a global or local request, and returns when the warp has what it asked for.
typedef uint64_t l1_server(l1_cache *l1, const request *q, counters *counts);

struct l1_cache {
    l1_server *serve;
    cache cache;
    const gpu *gpu;
    line_layout layout;
    const l2_cache *l2;           // NULL if misses go straight to DRAM
    message_list *log;            // to L2
    const bool *marks, *l2_marks; // by site; NULL if the level's policy selects no PCs
    future *future;
    l1_outcome *outcomes; // NULL unless an observer wants them
    uint64_t fill_costs[MAX_SECTORS_PER_LINE + 1], fills_free_at; // in fractions of a cycle
    uint64_t fill_latency, fill_spread;                           // the GPU's, nearer to hand
    uint64_t waited_cycles;                                       // by all loads of the launch
    uint32_t partition;
    bool absent, records_future, observed;
};

// The code that suits this L1 as it is now set up.
typedef l1_server *l1_server_finder(const l1_cache *l1);
ISA_DECLARE(l1_server_finder, l1_server_for);
