// A cache policy of your own: LRU, but the lines of a divergent load enter as the next to go, and
// are kept only if they hit first.
//
//     cc -O2 -shared -fPIC -Iinclude examples/policy.c -o wary.so
//     warpsight compare run.wst --policy lru --policy ./wary.so:lines=4
#include <warpsight.h>

typedef struct {
    uint32_t most_lines;
} wary;

static void start(void *state, const ws_cache *cache) {
    ((wary *)state)->most_lines = (uint32_t)cache->values[0];
}

// The lowest rank in a set is evicted. There is no rank_on_hit, so a hit ranks as in LRU.
static uint64_t rank_on_fill(void *state, const ws_access *access, const uint64_t *ranks,
                             uint32_t way) {
    (void)ranks, (void)way;
    return access->request_lines > ((wary *)state)->most_lines ? 1 : access->tick;
}

const ws_policy warpsight_policy = {
    .description = {"wary",
                    "LRU, but the lines of divergent loads go first",
                    {{"lines", "8", "The most lines of a load that is not divergent",
                      WS_WHOLE_NUMBER, .least = 1, .most = WS_LANES}}},
    .state_bytes = sizeof(wary),
    .start = start,
    .rank_on_fill = rank_on_fill,
};
