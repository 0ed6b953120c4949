// After DaCache (Wang et al., ICS 2015), which aims at more warps whose whole load hits.
//
// A divergent load's lines enter the LRU stack at a depth that follows the warp's age, so that the
// oldest warps' lines stay. The top of the stack, enough for a whole load of each of the few oldest
// warps, is protected. A victim comes from below that and must not be in flight; with none, the
// load bypasses. Whole hits protect more warps, and partial ones fewer.
//
// The constants are ours. So is what counts as in flight, since a policy has no clock: the latest
// misses, as many as an eighth of the cache's lines. At L2, which knows no warps, this is LRU.
#include "policies/policy.h"

enum { COALESCED, WARPS };
enum { PATIENCE = 128, IN_FLIGHT_SHARE = 8 };

// A rank is a place in the stack, then the number of the miss that filled it: 0 once it has hit.
enum { MISS_BITS = 24, MISS_MASK = (1 << MISS_BITS) - 1 };

typedef struct {
    uint32_t sets, ways, coalesced_lines, protected_warps, misses;
    int credit;
    struct {
        uint64_t end_tick;
        uint32_t lines, hits, warp_age;
    } load; // the latest
} regions;

static void start(void *state, const ws_cache *cache) {
    *(regions *)state = (regions){cache->sets, cache->ways, (uint32_t)cache->values[COALESCED],
                                  .protected_warps = (uint32_t)cache->values[WARPS]};
}

// The ways that whole loads of so many warps take in each set, leaving at least one.
static uint32_t depth_of(const regions *r, uint32_t warps) {
    return MIN(warps * WS_LANES / r->sets, r->ways - 1);
}

// The rank that has `depth` others above it, leaving out one way; 0 if there is none.
static uint64_t rank_at(const regions *r, const uint64_t *ranks, uint32_t depth, uint32_t but) {
    uint64_t low = 0, high = UINT64_MAX;
    for (uint32_t pivot = 0; pivot < r->ways; pivot++) {
        if (pivot == but || ranks[pivot] <= low || ranks[pivot] >= high)
            continue;
        uint32_t at_least = 0;
        for (uint32_t way = 0; way < r->ways; way++)
            at_least += way != but && ranks[way] >= ranks[pivot];
        *(at_least > depth ? &low : &high) = ranks[pivot];
    }
    return low;
}

static void adapt(regions *r, uint32_t resident_warps) {
    int shortfall = (int)r->protected_warps - (int)r->load.warp_age;
    r->credit += r->load.hits == r->load.lines ? 1 : -MAX(shortfall, 1);
    if (abs(r->credit) < PATIENCE)
        return;
    r->protected_warps += r->credit > 0 && r->protected_warps < resident_warps;
    r->protected_warps -= r->credit < 0 && r->protected_warps > 1;
    r->credit = 0;
}

// Skips nothing: this is the one hook that hears of every line of a load.
static bool follow_loads(void *state, const ws_access *access) {
    regions *r = state;
    if (access->tick < r->load.end_tick)
        return false;
    if (r->load.lines > r->coalesced_lines)
        adapt(r, access->resident_warps);
    r->load.end_tick = access->tick + access->request_lines;
    r->load.lines = access->request_lines;
    r->load.warp_age = access->warp_age;
    r->load.hits = 0;
    return false;
}

static uint64_t rank_on_hit(void *state, const ws_access *access, const uint64_t *ranks,
                            uint32_t way) {
    (void)ranks, (void)way;
    ((regions *)state)->load.hits += access->kind == WS_LOAD;
    return access->tick << MISS_BITS;
}

static uint32_t count_miss(regions *r) {
    return r->misses = r->misses % MISS_MASK + 1;
}

static bool in_flight(const regions *r, uint64_t rank) {
    return rank & MISS_MASK &&
           ((r->misses - rank) & MISS_MASK) < r->sets * r->ways / IN_FLIGHT_SHARE;
}

static uint32_t victim(void *state, const ws_access *access, const uint64_t *ranks,
                       uint32_t lowest) {
    regions *r = state;
    if (!access->request_lines || !in_flight(r, ranks[lowest]))
        return lowest;
    uint64_t highest = rank_at(r, ranks, depth_of(r, r->protected_warps), r->ways);
    uint32_t chosen = WS_DECLINE;
    for (uint32_t way = 0; way < r->ways; way++)
        if (ranks[way] <= highest && !in_flight(r, ranks[way]) &&
            (chosen == WS_DECLINE || ranks[way] < ranks[chosen]))
            chosen = way;
    if (chosen == WS_DECLINE)
        count_miss(r);
    return chosen;
}

// The line takes the place of the one at its depth, and its later miss puts it just above that.
static uint64_t rank_on_fill(void *state, const ws_access *access, const uint64_t *ranks,
                             uint32_t way) {
    regions *r = state;
    bool divergent = access->kind == WS_LOAD && access->request_lines > r->coalesced_lines;
    uint32_t depth = divergent ? depth_of(r, access->warp_age) : 0;
    uint64_t place = depth ? rank_at(r, ranks, depth, way) >> MISS_BITS : access->tick;
    return place << MISS_BITS | count_miss(r);
}

static const ws_policy dacache = {
    .description = {"dacache",
                    "Divergence-aware: keeps the oldest warps' lines, and lets younger ones thrash "
                    "or bypass",
                    {[COALESCED] = {"coalesced", "5",
                                    "The most lines of a load that is not divergent",
                                    WS_WHOLE_NUMBER, 1, WS_LANES},
                     [WARPS] = {"warps", "4", "The warps that are protected at first",
                                WS_WHOLE_NUMBER, 1, 64}}},
    .flags = WS_NEEDS_WARP_AGE,
    .state_bytes = sizeof(regions),
    .start = start,
    .skips = follow_loads,
    .rank_on_hit = rank_on_hit,
    .victim = victim,
    .rank_on_fill = rank_on_fill,
};
REGISTER(policies, dacache);
