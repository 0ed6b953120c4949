// One SM's L1, and the requests that it serves: see l1_serve.h.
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
    const ws_site *site;
    uint32_t site_number;
    uint32_t row;           // of the counters that it counts towards
    uint64_t first_address; // of its first active lane
    ws_warp warp;           // with the SM that it is replayed on
    uint64_t block_ordinal;
    uint64_t time;
    const line_access *lines;
    uint32_t line_count;
    uint16_t warp_age, resident_warps;
} request;

// Such a request is no access: a policy never hears of it.
ALWAYS_INLINE bool site_goes_past_l1(ws_kind kind, uint32_t hints) {
    return kind == WS_ATOMIC || hints & (kind == WS_LOAD ? WS_HINT_BYPASS_L1 : WS_HINT_BULK);
}

typedef struct l1_cache l1_cache;
// Counts global or local requests, and returns when the last one's warp has what it asked for.
// There is at least one, and their lines lie back to back.
typedef uint64_t l1_server(l1_cache *l1, const request *requests, size_t count, counters *rows);

struct l1_cache {
    l1_server *serve;
    cache cache;
    const gpu *gpu;
    line_layout layout;
    const l2_cache *l2;           // NULL if misses go straight to DRAM
    message_list *log;            // to L2
    const bool *marks, *l2_marks; // by site; NULL if the level's policy selects no PCs
    future *future;
    l1_outcome *outcomes; // if `observed`: where the next request's go
    uint64_t fill_costs[MAX_SECTORS_PER_LINE + 1], fills_free_at; // in fractions of a cycle
    uint32_t hit_latency, fill_latency, fill_spread, fill_backlog,
        period_mask;        // the GPU's, nearer to hand
    uint64_t waited_cycles; // by all loads of the launch
    uint64_t window_start;
    uint32_t partition;
    bool absent, records_future, observed;
    // No observer; any L2 is hashed, with lines like these; and nothing to write back.
    bool usual;
};

// Sets `serve` and `usual` to suit this L1 as it is now set up.
typedef void l1_server_chooser(l1_cache *l1);
ISA_DECLARE(l1_server_chooser, l1_choose_server);
