// A set of line numbers, as a bitmap for each page of 64 that has any: the lines of a kernel lie
// close together, so this is far smaller and quicker than a map of the lines themselves.
#pragma once

#include "base/hash.h"

// All zeros is an empty one.
typedef struct {
    number_map *pages;
    uint64_t recent_page, *recent_bits;
} line_set;

static inline void line_set_add(line_set *set, uint64_t line) {
    if (!set->recent_bits || set->recent_page != line / 64) {
        if (!set->pages)
            set->pages = kh_init(numbers);
        set->recent_bits = numbers_at(set->pages, set->recent_page = line / 64);
    }
    *set->recent_bits |= UINT64_C(1) << line % 64;
}

static inline void line_set_free(line_set *set) {
    kh_destroy(numbers, set->pages);
    *set = (line_set){0};
}

// Moves the lines of `from` into `set`.
static inline void line_set_absorb(line_set *set, line_set *from) {
    if (!set->pages) {
        *set = *from;
        *from = (line_set){0};
    }
    for (khint_t at = 0; from->pages && at != kh_end(from->pages); at++)
        if (kh_exist(from->pages, at))
            *numbers_at(set->pages, kh_key(from->pages, at)) |= kh_val(from->pages, at);
    set->recent_bits = NULL;
    line_set_free(from);
}

static inline uint64_t line_set_count(const line_set *set) {
    uint64_t count = 0;
    for (khint_t at = 0; set->pages && at != kh_end(set->pages); at++)
        if (kh_exist(set->pages, at))
            count += (uint64_t)__builtin_popcountll(kh_val(set->pages, at));
    return count;
}

static inline uint64_t line_set_bytes(const line_set *set) {
    return set->pages ? MAP_BYTES(set->pages) : 0;
}
