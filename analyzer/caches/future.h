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

// Matches the latest accesses with earlier ones. Doing many together hides the wait for memory.
// A use that is 2^32 accesses or more away may be taken for never, or for another line's.
void future_match(future *f);

static inline void future_record(future *f, uint64_t line) {
    enum { MOST_UNMATCHED = 1024 };
    VECTOR_PUSH(f->unmatched, line);
    if (f->unmatched.count == MOST_UNMATCHED)
        future_match(f);
}

// When the cache is emptied, no line in it is used again. Recording also ends with this.
void future_forget_lines(future *f);

static inline uint64_t future_next_use(const future *f, uint64_t tick) {
    uint32_t distance = f->distances.items[tick - 1];
    return distance ? tick + distance : WS_NEVER;
}

uint64_t future_bytes(const future *f);
void future_free(future *f);
