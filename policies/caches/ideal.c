#include "policies/policy.h"

static const ws_policy ideal = {
    .description = {.name = "ideal",
                    .summary = "Never evicts: one miss per distinct sector, per cache, between "
                               "flushes"},
    .flags = WS_NEVER_EVICTS,
};
REGISTER(policies, ideal);
