// After P-OPT (Balaji et al., HPCA 2021), whose hardware reads next uses from a compressed
// transpose of the graph and so knows only their epochs. Here the true next uses are coarsened.
// The room that the transpose takes in the cache is not modelled.
#include "policies/policy.h"

enum { EPOCH };

typedef struct {
    uint64_t length, first_tick;
} epochs;

static void start(void *state, const ws_cache *cache) {
    ((epochs *)state)->length = (uint64_t)cache->values[EPOCH];
}

// Lines that are never used again go first, then those of the latest epoch, each in LRU order.
static uint64_t by_epoch(void *state, const ws_access *access, const uint64_t *ranks,
                         uint32_t way) {
    (void)ranks, (void)way;
    epochs *e = state;
    e->first_tick = e->first_tick ? e->first_tick : access->tick;
    if (access->next_use == WS_NEVER)
        return access->tick;
    uint64_t epoch = (access->next_use - e->first_tick) / e->length;
    uint64_t until_its_end = e->first_tick + (epoch + 1) * e->length - access->tick;
    return ~(epoch << 32 | MIN(until_its_end, UINT32_MAX));
}

static const ws_policy p_opt = {
    .description = {"p-opt",
                    "Evicts a line whose next use is in the farthest epoch, by LRU among those",
                    {[EPOCH] = {"epoch", "1024", "The cache's accesses in one epoch",
                                WS_WHOLE_NUMBER, 1, UINT32_MAX}}},
    .flags = WS_NEEDS_NEXT_USE,
    .state_bytes = sizeof(epochs),
    .start = start,
    .rank_on_hit = by_epoch,
    .rank_on_fill = by_epoch,
};
REGISTER(policies, p_opt);
