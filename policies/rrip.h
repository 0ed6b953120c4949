// Re-reference interval prediction (Jaleel et al., ISCA 2010), with promotion on a hit.
//
// A line's prediction runs from 0, soon, to `distant`. A victim must be distant, and the whole set
// ages until one is. Here no line is touched to age it: the rank that means distant rises instead.
#pragma once

#include "warpsight.h"

#define RRIP_BITS_PARAMETER                                                                        \
    { "bits", "2", "The bits of each line's prediction", WS_WHOLE_NUMBER, 1, 16 }

// It takes sizeof(uint64_t) more for each set.
typedef struct {
    uint64_t distant;
    uint32_t leader_spacing, selector, bimodal_fills; // for DRRIP
    uint64_t aged[];                                  // by set
} rrip;

static inline void rrip_start(void *state, const ws_cache *cache) {
    ((rrip *)state)->distant = (UINT64_C(1) << (unsigned)cache->values[0]) - 1;
}

static inline uint64_t rrip_promote(void *state, const ws_access *access, const uint64_t *ranks,
                                    uint32_t way) {
    (void)ranks, (void)way;
    const rrip *r = state;
    return r->aged[access->set] + 1 + r->distant;
}

// The new line is distant, or one step short of that.
static inline uint64_t rrip_insert(rrip *r, uint32_t set, uint64_t replaced_rank, bool distant) {
    if (replaced_rank)
        r->aged[set] = replaced_rank - 1;
    return r->aged[set] + 1 + !distant;
}
