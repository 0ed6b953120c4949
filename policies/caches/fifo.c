#include "policies/policy.h"
#include "policies/rank.h"

static const ws_policy fifo = {
    .description = {.name = "fifo", .summary = "Evicts the line that was allocated first"},
    .rank_on_hit = keep_rank,
};
REGISTER(policies, fifo);
