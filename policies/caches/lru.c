#include "policies/policy.h"

// This is what a cache does where no hook says otherwise.
static const ws_policy lru = {
    .description = {.name = "lru", .summary = "Evicts the least recently used line"},
};
REGISTER(policies, lru);
