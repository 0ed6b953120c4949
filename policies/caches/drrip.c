// A few leader sets always insert as SRRIP does, and as many as bimodal RRIP does: distant, but for
// one line in 32. The other sets follow whichever leaders miss less. A single set is plain SRRIP.
#include "policies/policy.h"
#include "policies/rrip.h"

enum { LEADERS = 32, CLOSEST_LEADERS = 4, SELECTOR_MOST = 1023, BIMODAL_PERIOD = 32 };
enum { STATIC_LEADER, BIMODAL_LEADER };

static void start(void *state, const ws_cache *cache) {
    rrip *r = state;
    rrip_start(r, cache);
    r->leader_spacing = MAX(cache->sets / LEADERS, CLOSEST_LEADERS);
    r->selector = SELECTOR_MOST / 2;
}

static uint64_t rank_on_fill(void *state, const ws_access *access, const uint64_t *ranks,
                             uint32_t way) {
    rrip *r = state;
    uint32_t role = access->set % r->leader_spacing;
    r->selector += role == STATIC_LEADER && r->selector < SELECTOR_MOST;
    r->selector -= role == BIMODAL_LEADER && r->selector > 0;
    bool bimodal = role > BIMODAL_LEADER ? r->selector > SELECTOR_MOST / 2 : role == BIMODAL_LEADER;
    return rrip_insert(r, access->set, ranks[way], bimodal && ++r->bimodal_fills % BIMODAL_PERIOD);
}

static const ws_policy drrip = {
    .description = {"drrip",
                    "Dynamic RRIP: sets duel between srrip and an insertion that resists thrashing",
                    {RRIP_BITS_PARAMETER}},
    .state_bytes = sizeof(rrip),
    .state_bytes_per_set = sizeof(uint64_t),
    .start = start,
    .rank_on_hit = rrip_promote,
    .rank_on_fill = rank_on_fill,
};
REGISTER(policies, drrip);
