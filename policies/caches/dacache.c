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

typedef struct {
    uint32_t way;
    uint32_t miss; // the number of the one that filled it; 0 once it has hit
} stack_entry;

typedef struct {
    uint32_t sets, ways, coalesced_lines, protected_warps, misses;
    int credit;
    struct {
        uint64_t end_tick;
        uint32_t lines, hits, warp_age;
    } load;               // the latest
    stack_entry stacks[]; // each set's, most recent first, with its empty ways last
} regions;

static void start(void *state, const ws_cache *cache) {
    regions *r = state;
    *r = (regions){cache->sets, cache->ways, (uint32_t)cache->values[COALESCED],
                   .protected_warps = (uint32_t)cache->values[WARPS]};
    for (uint32_t i = 0; i < r->sets * r->ways; i++)
        r->stacks[i].way = i % r->ways;
}

// The ways that whole loads of so many warps take in each set, leaving at least one.
static uint32_t depth_of(const regions *r, uint32_t warps) {
    return MIN(warps * WS_LANES / r->sets, r->ways - 1);
}

// Moves a way's entry to `depth`, unless it is above that already.
static void raise_to(regions *r, uint32_t set, stack_entry entry, uint32_t depth) {
    stack_entry *stack = r->stacks + (size_t)set * r->ways;
    uint32_t from = 0;
    while (stack[from].way != entry.way)
        from++;
    depth = MIN(depth, from);
    memmove(stack + depth + 1, stack + depth, (from - depth) * sizeof *stack);
    stack[depth] = entry;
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

static uint64_t on_hit(void *state, const ws_access *access, const uint64_t *ranks, uint32_t way) {
    (void)ranks;
    regions *r = state;
    r->load.hits += access->kind == WS_LOAD;
    raise_to(r, access->set, (stack_entry){way, 0}, 0);
    return access->tick;
}

static uint32_t victim(void *state, const ws_access *access, const uint64_t *ranks,
                       uint32_t lowest) {
    (void)ranks;
    regions *r = state;
    if (!access->request_lines)
        return lowest;
    const stack_entry *stack = r->stacks + (size_t)access->set * r->ways;
    for (uint32_t depth = r->ways; depth-- > depth_of(r, r->protected_warps);)
        if (!stack[depth].miss ||
            r->misses - stack[depth].miss >= r->sets * r->ways / IN_FLIGHT_SHARE)
            return stack[depth].way;
    r->misses++;
    return WS_DECLINE;
}

static uint64_t on_fill(void *state, const ws_access *access, const uint64_t *ranks, uint32_t way) {
    (void)ranks;
    regions *r = state;
    bool divergent = access->kind == WS_LOAD && access->request_lines > r->coalesced_lines;
    raise_to(r, access->set, (stack_entry){way, ++r->misses},
             divergent ? depth_of(r, access->warp_age) : 0);
    return access->tick;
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
    .state_bytes_per_line = sizeof(stack_entry),
    .start = start,
    .skips = follow_loads,
    .rank_on_hit = on_hit,
    .victim = victim,
    .rank_on_fill = on_fill,
};
REGISTER(policies, dacache);
