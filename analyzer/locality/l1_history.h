// What each SM has asked of its L1 since that was last emptied. Analyses get the accesses in
// batches, so that each runs as a short loop whose reads of memory overlap.
#pragma once

#include "analyzer/locality/lru_stack.h"
#include "analyzer/replay/replay.h"

// What an access does to an LRU cache.
typedef enum {
    EFFECT_SKIPS, // it does not look in the cache, whatever the policy
    EFFECT_FILLS,
    EFFECT_WRITES,
    EFFECT_INVALIDATES,
    EFFECT_NONE, // a store that does not allocate
} l1_effect;

// One line of a load or a store.
typedef struct {
    uint64_t line;
    uint32_t number; // of the line in this SM; 0 with EFFECT_SKIPS
    uint32_t site, slot, victim, granules;
    uint8_t sectors, hits, misses, effect;
    uint8_t invalidated; // the misses that were filled earlier in the line's stay
    bool is_global_load, allocated, bypassed;
    // If the history keeps stacks. For EFFECT_SKIPS, every need is NEVER_USED.
    stack_use found;
} l1_access;

enum { BATCH_ACCESSES = 128 };

typedef struct {
    uint32_t sm, count;
    line_index index;
    lru_stack stack;
    VECTOR(uint8_t) filled; // by slot: the sectors that loads have fetched in this stay
    l1_access accesses[BATCH_ACCESSES];
} l1_batch;

typedef void batch_visitor(void *context, const l1_batch *batch);

typedef struct {
    const gpu *gpu;
    line_layout layout;
    bool keeps_stacks;
    uint64_t own_lines; // that the modelled L1 holds
    batch_visitor *visit;
    void *context;
    l1_batch *sms;
} l1_history;

l1_history *l1_history_new(const gpu *g, bool keeps_stacks, batch_visitor *visit, void *context);
void l1_history_free(l1_history *h);
void l1_history_begin_launch(l1_history *h, const launch_start *start);
void l1_history_add(l1_history *h, const request *q, const l1_outcome *outcomes);
// Hands on what is left of the SM's batch.
void l1_history_flush(l1_history *h, uint32_t sm);
uint64_t l1_history_bytes(const l1_history *h);

// The sectors of a load that missed because their line had been evicted.
static inline uint32_t lost_sectors(const l1_access *a) {
    return a->bypassed ? 0 : sectors_kept(a->found.needs, a->misses & ~a->invalidated, NEVER_USED);
}
