// Next uses, for policies that know the future. One pass records a cache's accesses; since every
// policy sees the same order, later passes can read off how far away each line's next one is.
#pragma once

#include "base/hash.h"

// All zeros is an empty one.
typedef struct {
    VECTOR(uint32_t) distances; // by tick, from 1; 0 for never
    number_map *last_tick;
} future;

static inline void future_record(future *f, uint64_t line) {
    if (!f->last_tick)
        f->last_tick = kh_init(numbers);
    VECTOR_PUSH(f->distances, 0);
    uint64_t *last = numbers_at(f->last_tick, line), tick = f->distances.count;
    if (*last)
        f->distances.items[*last - 1] = (uint32_t)MIN(tick - *last, UINT32_MAX);
    *last = tick;
}

// When the cache is emptied, no line in it is used again.
static inline void future_forget_lines(future *f) {
    kh_destroy(numbers, f->last_tick);
    f->last_tick = NULL;
}

static inline uint64_t future_next_use(const future *f, uint64_t tick) {
    uint32_t distance = f->distances.items[tick - 1];
    return distance ? tick + distance : WS_NEVER;
}

static inline uint64_t future_bytes(const future *f) {
    return f->distances.count * sizeof(uint32_t) + (f->last_tick ? MAP_BYTES(f->last_tick) : 0);
}

static inline void future_free(future *f) {
    future_forget_lines(f);
    free(f->distances.items);
}
