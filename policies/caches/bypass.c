#include "policies/policy.h"

static bool skips(void *state, const ws_access *access) {
    (void)state;
    return access->marked;
}

static const ws_policy bypass = {
    .description = {"bypass",
                    "LRU, but the chosen loads go past the cache",
                    {{"pcs", "all", "The loads that go past it", .type = WS_PCS}}},
    .skips = skips,
};
REGISTER(policies, bypass);
