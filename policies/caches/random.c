#include "policies/policy.h"
#include "traces/generation.h"

enum { SEED };

typedef struct {
    uint64_t stream, draws;
    uint32_t ways;
} lottery;

static void start(void *state, const ws_cache *cache) {
    *(lottery *)state =
        (lottery){random_at((uint64_t)cache->values[SEED], cache->number), 0, cache->ways};
}

static uint32_t victim(void *state, const ws_access *access, const uint64_t *ranks,
                       uint32_t lowest) {
    (void)access, (void)ranks, (void)lowest;
    lottery *l = state;
    return (uint32_t)random_below(random_at(l->stream, l->draws++), l->ways);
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
