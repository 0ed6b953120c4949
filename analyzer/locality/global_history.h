// The global-memory accesses of all SMs, in the order of the clock. Lines are dealt to shards, and
// analyses get a window of each shard's accesses at a time, shards in parallel.
#pragma once

#include "analyzer/footprint/line_index.h"
#include "analyzer/replay/replay.h"

enum { HISTORY_SHARDS = 32, WARP_BITS = 6, PLACE_BITS = 16 };

// One line of a request.
typedef struct {
    // From the top: the block, counted over all launches from 1, its SM, and the warp within it.
    uint64_t warp;
    uint32_t number; // of the line in this shard
    uint32_t site;
    uint8_t sectors, l1_hits, l2_misses;
    bool is_load;
} global_access;

typedef struct {
    uint32_t shard;
    const global_access *accesses;
    size_t count;
    const line_index *index;
    uint64_t first_warp; // those below it are of earlier launches
} global_batch;

typedef void shard_visitor(void *context, const global_batch *batch);
typedef struct global_history global_history;

global_history *global_history_new(const gpu *g, shard_visitor *visit, void *context);
void global_history_free(global_history *h);
void global_history_begin_launch(global_history *h, const ws_launch *launch);
void global_history_add(global_history *h, const request *q, const l1_outcome *outcomes);
// Whether L2's misses can be told apart by access: it has L1's lines and sectors.
bool global_history_sees_l2(const gpu *g);
void global_history_add_l2(global_history *h, uint32_t slice, const message *read,
                           uint32_t sectors);
// Every thread of a parallel region calls this, if there is one.
void global_history_end_window(global_history *h);
uint64_t global_history_bytes(const global_history *h);
