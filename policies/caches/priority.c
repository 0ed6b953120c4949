#include "policies/policy.h"

#define PROTECTED (UINT64_C(1) << 63)

static uint64_t rank_on_hit(void *state, const ws_access *access, const uint64_t *ranks,
                            uint32_t way) {
    (void)state;
    return (ranks[way] & PROTECTED) | access->tick;
}

static uint64_t rank_on_fill(void *state, const ws_access *access, const uint64_t *ranks,
                             uint32_t way) {
    (void)state, (void)ranks, (void)way;
    return (access->marked ? PROTECTED : 0) | access->tick;
}

static const ws_policy priority = {
    .description = {"priority",
                    "LRU, but lines that the chosen loads brought in go last",
                    {{"pcs", "hot", "The loads whose lines go last", .type = WS_PCS}}},
    .rank_on_hit = rank_on_hit,
    .rank_on_fill = rank_on_fill,
};
REGISTER(policies, priority);
