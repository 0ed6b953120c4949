// All that reaches L2, in the order of the clock, through one LRU stack.
#pragma once

#include "analyzer/caches/l2.h"
#include "analyzer/locality/lru_stack.h"

// Set `gpu`, and leave the rest zeros.
typedef struct {
    const gpu *gpu;
    line_index index;
    lru_stack stack;
    stack_counts reads;
} l2_history;

static inline uint64_t l2_own_lines(const gpu *g) {
    return g->l2.cache.size / g->l2.cache.line;
}

// `queue` has not been sealed.
void l2_history_add(l2_history *h, const merge_queue *queue);
void l2_history_clear(l2_history *h);
uint64_t l2_history_bytes(const l2_history *h);
