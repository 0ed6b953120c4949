// Keeps data that is worth keeping apart from data that streams through.
#include "policies/policy.h"
#include "policies/rank.h"

enum { SHARED, REPLACE };
enum { LIFO, LRU };

// The shared side is the ways below `shared_ways`.
typedef struct {
    uint32_t ways, shared_ways, lifo_ways;
} sides;

static void start(void *state, const ws_cache *cache) {
    // The small excess rounds a half up even where the share has no exact binary form.
    uint32_t nearest = (uint32_t)(cache->values[SHARED] * cache->ways + 0.5 + 1e-9);
    uint32_t shared_ways = MIN(MAX(nearest, 1), cache->ways - 1);
    *(sides *)state =
        (sides){cache->ways, shared_ways, cache->values[REPLACE] == LIFO ? shared_ways : 0};
}

static ws_ways allowed_ways(void *state, const ws_access *access) {
    const sides *s = state;
    return access->marked ? (ws_ways){0, s->shared_ways} : (ws_ways){s->shared_ways, s->ways};
}

static uint64_t rank_on_hit(void *state, const ws_access *access, const uint64_t *ranks,
                            uint32_t way) {
    return way < ((const sides *)state)->lifo_ways ? ranks[way] : access->tick;
}

static uint64_t rank_on_fill(void *state, const ws_access *access, const uint64_t *ranks,
                             uint32_t way) {
    (void)ranks;
    return way < ((const sides *)state)->lifo_ways ? newest_goes_first(access) : access->tick;
}

static const ws_policy split = {
    .description =
        {"split",
         "Divides each set into a side for the shared PCs' lines and an LRU side for the rest",
         {[SHARED] = {"shared", "80%", "The shared side's part of the ways", .type = WS_SHARE},
          [REPLACE] = {"replace", "lifo", "Replacement on the shared side", .type = WS_CHOICE,
                       .choices = {"lifo", "lru"}},
          {"pcs", "hot", "The shared PCs", .type = WS_PCS}}},
    .flags = WS_NEEDS_TWO_WAYS,
    .state_bytes = sizeof(sides),
    .start = start,
    .allowed_ways = allowed_ways,
    .rank_on_hit = rank_on_hit,
    .rank_on_fill = rank_on_fill,
};
REGISTER(policies, split);
