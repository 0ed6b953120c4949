// Next uses, for policies that know the future. One pass records a cache's accesses; since every
// policy sees the same order, later passes can read off how far away each line's next one is.
#pragma once

#include "base/memory.h"

// All zeros is an empty one.
typedef struct {
    VECTOR(uint32_t) distances; // by tick, from 1; 0 for never
    VECTOR(uint64_t) unmatched; // the lines of the latest ticks
    struct kh_future_pages_s *pages;
} future;

static inline void future_record(future *f, uint64_t line) {
    VECTOR_PUSH(f->unmatched, line);
}

// These two are for all the caches of a level, and use all threads. The first matches the latest
// accesses with earlier ones, once there are many: each cache's map then reaches the CPU's cache
// less often. A use that is 2^32 accesses or more away may be taken for never, or for another's.
void futures_catch_up(future *futures, size_t count);
// When the caches are emptied, no line in them is used again. Recording also ends with this.
void futures_forget_lines(future *futures, size_t count);

static inline uint64_t future_next_use(const future *f, uint64_t tick) {
    uint32_t distance = f->distances.items[tick - 1];
    return distance ? tick + distance : WS_NEVER;
}

uint64_t future_bytes(const future *f);
void future_free(future *f);
