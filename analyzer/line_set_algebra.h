// Unions and intersections of line sets, and their use as sets of sectors.
#pragma once

#include "analyzer/coalesce.h"
#include "analyzer/line_set.h"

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

// It takes time by the size of `set`.
static inline uint64_t line_set_count_common(const line_set *set, const line_set *other) {
    uint64_t count = 0;
    for (khint_t at = 0; set->pages && at != kh_end(set->pages); at++)
        if (kh_exist(set->pages, at))
            count += (uint64_t)__builtin_popcountll(kh_val(set->pages, at) &
                                                    line_set_page(other, kh_key(set->pages, at)));
    return count;
}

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
