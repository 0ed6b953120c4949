// What one request costs, what it would cost at best, and the pattern of its addresses.
#pragma once

#include "analyzer/gpu/gpu.h"
#include "analyzer/lanes/banks.h"
#include "analyzer/lanes/coalesce.h"

typedef enum {
    BROADCAST,
    CONTIGUOUS,
    MISALIGNED,
    STRIDED,
    SCATTERED,
    ONE_LANE, // which shows no pattern
    PATTERNS
} access_pattern;

// Only uint64_t members, so that these can be added as arrays.
typedef struct {
    uint64_t requests, lanes;                                   // of global and local memory
    uint64_t sectors, ideal_sectors, lines, ideal_lines, bytes; // likewise
    uint64_t smem_requests, smem_lanes, wavefronts, ideal_wavefronts;
    uint64_t atomic_lanes, colliding_lanes; // those whose address a lower lane has too
} access_counts;

typedef struct {
    access_counts counts;
    access_pattern pattern;
    uint64_t stride;       // of STRIDED, without its sign
    uint64_t below, above; // how far the lowest and highest addresses lie from the first lane's
} access_facts;

// For one thread.
typedef struct {
    coalescer *coalescer;
    access_facts listed;
    struct {
        shape_key key;
        access_facts facts;
    } memo[MEMO_SHAPES];
} describer;

describer *describer_new(const gpu *g);
void describer_free(describer *d);
void describe_afresh(describer *d, const record *r, const ws_site *site, access_facts *facts);

// Of any record but a barrier. The result lasts until the next call.
ALWAYS_INLINE const access_facts *describe(describer *d, const record *r, const ws_site *site) {
    if (r->listed) {
        describe_afresh(d, r, site, &d->listed);
        return &d->listed;
    }
    uint64_t unit = site->space == WS_GLOBAL ? UINT64_C(1) << d->coalescer->layout.line_shift
                                             : LOCAL_WORD_BYTES;
    uint64_t variety =
        site->space << 3 | (site->space == WS_SMEM ? bank_variety(site) : site->kind);
    shape_key key = shape_key_of(r, site->width, variety, r->base & (unit - 1));
    size_t slot = shape_slot(key);
    if (UNLIKELY(!shape_keys_equal(d->memo[slot].key, key))) {
        d->memo[slot].key = key;
        describe_afresh(d, r, site, &d->memo[slot].facts);
    }
    return &d->memo[slot].facts;
}

ALWAYS_INLINE void access_counts_add(access_counts *sum, const access_counts *more) {
#pragma omp simd
    for (size_t i = 0; i < sizeof *sum / sizeof(uint64_t); i++)
        ((uint64_t *)sum)[i] += ((const uint64_t *)more)[i];
}

// The counters leave out the shared-memory half of a copy, as the hardware's do.
static inline bool site_is_counted(const ws_site *site) {
    return site->kind != WS_BARRIER &&
           !(site->space == WS_SMEM && site->hints & (WS_HINT_ASYNC | WS_HINT_BULK));
}

static inline uint64_t divide_up(uint64_t number, uint64_t unit) {
    return (number + unit - 1) / unit;
}
