// Next uses, for policies that know the future. One pass records a cache's accesses; since every
// policy sees the same order, later passes can read off how far away each line's next one is.
#pragma once

#include "base/hash.h"

// Neighbouring lines share an entry, as they are often used together.
enum { FUTURE_PAGE_LINES = 4 };

typedef struct {
    uint32_t last_tick[FUTURE_PAGE_LINES]; // the low half; 0 for none
} future_page;

NUMBER_MAP(future_pages, future_page) // NOLINT(clang-analyzer-*): inside khash

// All zeros is an empty one.
typedef struct {
    VECTOR(uint32_t) distances; // by tick, from 1; 0 for never
    khash_t(future_pages) * pages;
} future;

// A use that is 2^32 accesses or more away may be taken for never, or for another line's.
static inline void future_record(future *f, uint64_t line) {
    if (!f->pages)
        f->pages = kh_init(future_pages);
    VECTOR_PUSH(f->distances, 0);
    uint32_t *last =
        &future_pages_at(f->pages, line / FUTURE_PAGE_LINES)->last_tick[line % FUTURE_PAGE_LINES];
    uint32_t tick = (uint32_t)f->distances.count, distance = tick - *last;
    if (*last)
        f->distances.items[f->distances.count - 1 - distance] = distance;
    *last = tick;
}

// When the cache is emptied, no line in it is used again.
static inline void future_forget_lines(future *f) {
    kh_destroy(future_pages, f->pages);
    f->pages = NULL;
}

static inline uint64_t future_next_use(const future *f, uint64_t tick) {
    uint32_t distance = f->distances.items[tick - 1];
    return distance ? tick + distance : WS_NEVER;
}

static inline uint64_t future_bytes(const future *f) {
    return f->distances.count * sizeof(uint32_t) + (f->pages ? MAP_BYTES(f->pages) : 0);
}

static inline void future_free(future *f) {
    future_forget_lines(f);
    free(f->distances.items);
}
