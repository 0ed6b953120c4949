// A set of line numbers, as a bitmap for each page of 64 that has any: the lines of a kernel lie
// close together, so this is far smaller and quicker than a map of the lines themselves.
#pragma once

#include "analyzer/lanes/coalesce.h"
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

static inline uint64_t line_set_page(const line_set *set, uint64_t page) {
    khint_t at = set->pages ? kh_get(numbers, set->pages, page) : 0;
    return set->pages && at != kh_end(set->pages) ? kh_val(set->pages, at) : 0;
}

static inline void line_set_add_page(line_set *set, uint64_t page, uint64_t bits) {
    if (!bits)
        return;
    line_set_add(set, page * 64 + (uint64_t)__builtin_ctzll(bits));
    *set->recent_bits |= bits;
}

// Adds the lines of `from` that are also in `filter`, or all if that is NULL. Returns the bytes by
// which `set` grew.
static inline uint64_t line_set_join_common(line_set *set, const line_set *from,
                                            const line_set *filter) {
    uint64_t before = line_set_bytes(set);
    for (khint_t at = 0; from->pages && at != kh_end(from->pages); at++) {
        if (!kh_exist(from->pages, at))
            continue;
        uint64_t page = kh_key(from->pages, at);
        line_set_add_page(set, page,
                          kh_val(from->pages, at) &
                              (filter ? line_set_page(filter, page) : UINT64_MAX));
    }
    return line_set_bytes(set) - before;
}

static inline uint64_t line_set_join(line_set *set, const line_set *from) {
    return line_set_join_common(set, from, NULL);
}

// Moves the lines of `from` into `set`.
static inline void line_set_absorb(line_set *set, line_set *from) {
    if (!set->pages) {
        *set = *from;
        *from = (line_set){0};
    }
    line_set_join(set, from);
    line_set_free(from);
}

// It takes time by the size of `set`.
static inline uint64_t line_set_count_common(const line_set *set, const line_set *other) {
    uint64_t count = 0;
    for (khint_t at = 0; set->pages && at != kh_end(set->pages); at++)
        if (kh_exist(set->pages, at))
            count += (uint64_t)__builtin_popcountll(kh_val(set->pages, at) &
                                                    line_set_page(other, kh_key(set->pages, at)));
    return count;
}

// A set can hold sectors instead, numbered as lines of their size would be.
static inline void sector_set_add(line_set *set, line_layout layout, uint64_t line,
                                  uint64_t sectors) {
    uint64_t first = line << (layout.line_shift - layout.sector_shift);
    line_set_add_page(set, first / 64, sectors << first % 64);
}

// Those of `sectors` that are in the set.
static inline uint32_t sector_set_find(const line_set *set, line_layout layout, uint64_t line,
                                       uint32_t sectors) {
    uint64_t first = line << (layout.line_shift - layout.sector_shift);
    return (uint32_t)(line_set_page(set, first / 64) >> first % 64) & sectors;
}
