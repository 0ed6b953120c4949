// Under a working set too large for the cache, LRU keeps none of it and LIFO keeps what fits.
#include "policies/policy.h"
#include "policies/rank.h"

static uint64_t rank_on_fill(void *state, const ws_access *access, const uint64_t *ranks,
                             uint32_t way) {
    (void)state, (void)ranks, (void)way;
    return newest_goes_first(access);
}

static const ws_policy lifo = {
    .description = {.name = "lifo",
                    .summary = "Evicts the most recently allocated line, so early lines stay"},
    .rank_on_hit = keep_rank,
    .rank_on_fill = rank_on_fill,
};
REGISTER(policies, lifo);
