// Sums over many requests.
#pragma once

#include "analyzer/divergence/access.h"
#include "base/number.h"

typedef enum { HIT_FULLY, HIT_PARTLY, MISSED_FULLY, REQUEST_OUTCOMES } request_outcome;

typedef struct {
    access_counts counts;
    uint64_t outcomes[REQUEST_OUTCOMES]; // of loads in L1
    uint64_t patterns[PATTERNS];         // sectors or wavefronts
    uint64_t stride, stride_weight;      // the stride with the most of those
    uint64_t busiest_address;            // global atomics on it; estimated
} access_totals;

void totals_add(access_totals *sum, const access_totals *more);
// The pattern with the most sectors or wavefronts.
access_pattern main_pattern(const access_totals *totals);
// Such as "strided, 128 B".
number_text pattern_text(const access_totals *totals);

static inline uint64_t excess_of(const access_counts *c) {
    return c->sectors - c->ideal_sectors + c->wavefronts - c->ideal_wavefronts;
}

// A padded pitch helps even where only some rows are misaligned.
static inline bool is_misaligned(const access_totals *totals) {
    access_pattern pattern = main_pattern(totals);
    return pattern == MISALIGNED ||
           (pattern == CONTIGUOUS && 2 * totals->patterns[MISALIGNED] > totals->patterns[pattern]);
}

// Counts by a small number. All zeros is an empty one; free `items` when done.
typedef VECTOR(uint64_t) count_list;

ALWAYS_INLINE void count_list_add(count_list *list, size_t at, uint64_t amount) {
    if (UNLIKELY(at >= list->count))
        VECTOR_COVER(*list, at + 1);
    list->items[at] += amount;
}

void count_list_merge(count_list *sum, const count_list *more);
