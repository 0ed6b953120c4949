// Belady's MIN. It has the fewest line misses, but not always the fewest sector misses, since
// evicting a line may cost one refill or four: see analyzer/counts/bound.c.
#include "policies/policy.h"

static uint64_t by_next_use(void *state, const ws_access *access, const uint64_t *ranks,
                            uint32_t way) {
    (void)state, (void)ranks, (void)way;
    return WS_NEVER - access->next_use + 1;
}

static const ws_policy belady = {
    .description = {.name = "belady", .summary = "Evicts the line whose next use is farthest away"},
    .flags = WS_NEEDS_NEXT_USE,
    .rank_on_hit = by_next_use,
    .rank_on_fill = by_next_use,
};
REGISTER(policies, belady);
