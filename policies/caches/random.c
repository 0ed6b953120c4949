#include "base/hash.h"
#include "policies/policy.h"

enum { SEED };

typedef struct {
    uint64_t generator;
    uint32_t ways;
} lottery;

static void start(void *state, const ws_cache *cache) {
    uint64_t stream = (uint64_t)cache->values[SEED] * WS_MAX_SMS + cache->number;
    *(lottery *)state = (lottery){stream * GOLDEN_RATIO, cache->ways};
}

// Knuth's 64-bit linear congruential generator, of which only the high bits are good.
static uint32_t victim(void *state, const ws_access *access, const uint64_t *ranks,
                       uint32_t lowest) {
    (void)access, (void)ranks, (void)lowest;
    lottery *l = state;
    l->generator = l->generator * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((l->generator >> 32) * l->ways >> 32);
}

static const ws_policy random_policy = {
    .description = {"random",
                    "Evicts any line of the set, with equal chances",
                    {[SEED] = {"seed", "1", "The same seed gives the same results", WS_WHOLE_NUMBER,
                               0, UINT32_MAX}}},
    .state_bytes = sizeof(lottery),
    .start = start,
    .victim = victim,
};
REGISTER(policies, random_policy);
