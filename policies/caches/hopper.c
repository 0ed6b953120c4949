#include "policies/policy.h"

// More than a choice of victim within a set, so the cache itself does it:
// analyzer/caches/cache_pool.h.
static const ws_policy hopper = {
    .description = {.name = "hopper",
                    .summary = "The H100's own L1: 512 sets of 4 tags that share a pool of lines"},
    .flags = WS_POOLED,
};
REGISTER(policies, hopper);
