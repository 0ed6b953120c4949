#include "policies/policy.h"
#include "policies/rrip.h"

static uint64_t rank_on_fill(void *state, const ws_access *access, const uint64_t *ranks,
                             uint32_t way) {
    return rrip_insert(state, access->set, ranks[way], false);
}

static const ws_policy srrip = {
    .description = {"srrip",
                    "Static RRIP: a line that has hit outlasts a scan of new ones",
                    {RRIP_BITS_PARAMETER}},
    .state_bytes = sizeof(rrip),
    .state_bytes_per_set = sizeof(uint64_t),
    .start = rrip_start,
    .rank_on_hit = rrip_promote,
    .rank_on_fill = rank_on_fill,
};
REGISTER(policies, srrip);
