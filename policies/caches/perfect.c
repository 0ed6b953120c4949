#include "policies/policy.h"

static const ws_policy perfect = {
    .description = {.name = "perfect", .summary = "Everything hits, even on its first use"},
    .flags = WS_ALWAYS_HITS,
};
REGISTER(policies, perfect);
