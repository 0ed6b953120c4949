// Ranks that several policies give.
#pragma once

#include "warpsight.h"

// A rank_on_hit for policies in which use does not matter.
static inline uint64_t keep_rank(void *state, const ws_access *access, const uint64_t *ranks,
                                 uint32_t way) {
    (void)state, (void)access;
    return ranks[way];
}

static inline uint64_t newest_goes_first(const ws_access *access) {
    return UINT64_MAX - access->tick;
}
