// All that reaches L2, in the order of the clock, through one LRU stack.
#pragma once

#include "analyzer/l2.h"
#include "analyzer/locality/lru_stack.h"

// Hears of each read.
typedef void l2_read_visitor(void *context, uint32_t sectors, stack_use found);

// Set `gpu`, and leave the rest zeros.
typedef struct {
    const gpu *gpu;
    line_index index;
    lru_stack stack;
    message_list merged;
} l2_history;

static inline uint64_t l2_own_lines(const gpu *g) {
    return g->l2.cache.size / g->l2.cache.line;
}

// `queue` has not been sealed.
void l2_history_add(l2_history *h, const merge_queue *queue, l2_read_visitor *visit, void *context);
void l2_history_clear(l2_history *h);
uint64_t l2_history_bytes(const l2_history *h);
