// A set of the pool is ordered from safest to next out. A hit moves its line to the front and
// protects it. At most two lines are protected, and a hit on the front one ends the other's
// protection. A new line goes in behind those that are. A set has few states, so these rules are
// turned into a table once.
#include "analyzer/caches/cache_pool.h"

#include <threads.h>

// The set index is linear in the line number's bits. Each bit from the tenth up shares a set with
// this one of the first 512 lines. The last was not measured.
static const uint16_t partners[2][POOL_SET_BITS] = {
    {113, 365, 374, 329, 57, 481, 477, 238, 404},
    {141, 428, 244, 303, 130, 240, 277, 508, 98},
};

uint16_t pool_hash[2][POOL_SETS];

static void fill_hash(void) {
    for (size_t part = 0; part < COUNT_OF(partners); part++)
        for (uint32_t bits = 0; bits < POOL_SETS; bits++)
            FOR_EACH_BIT (bit, bits)
                pool_hash[part][bits] ^= partners[part][bit];
}

// The protected lines are the first so many, and those that go first the last so many.
typedef struct {
    unsigned ways; // WAY_BITS for each place
    unsigned count, protected_count, first_out_count;
} set_order;

enum {
    WAY_BITS = 2,
    MOST_PROTECTED = 2,
    MOST_STATES = 1 + 4 * 3 + 12 * 6 + 24 * 9 + 24 * 12,
    ORDER_CODES = 1 << 16
};

pool_state pool_states[MOST_STATES];

static unsigned way_at(set_order o, unsigned place) {
    return (o.ways >> WAY_BITS * place) % POOL_WAYS;
}

static set_order without(set_order o, unsigned place) {
    if (place < o.protected_count)
        o.protected_count--;
    if (place + o.first_out_count >= o.count)
        o.first_out_count--;
    unsigned at = WAY_BITS * place;
    o.ways = o.ways % (1U << at) | o.ways >> (at + WAY_BITS) << at;
    o.count--;
    return o;
}

static set_order with(set_order o, unsigned place, unsigned way) {
    unsigned at = WAY_BITS * place;
    o.ways = o.ways % (1U << at) | (o.ways >> at << WAY_BITS | way) << at;
    o.count++;
    return o;
}

static set_order after_fill(set_order o, unsigned way, bool goes_first) {
    o.first_out_count += goes_first;
    return with(o, goes_first ? o.count : o.protected_count, way);
}

static set_order after_hit(set_order o, unsigned place, bool goes_first) {
    set_order others = without(o, place);
    if (goes_first)
        return after_fill(others, way_at(o, place), true);
    others.protected_count = place && others.protected_count ? MOST_PROTECTED : 1;
    return with(others, 0, way_at(o, place));
}

// The last line that is not waiting, or else the last.
static unsigned victim_place(set_order o, unsigned waiting) {
    for (unsigned place = o.count; place--;)
        if (!(waiting >> way_at(o, place) & 1))
            return place;
    return o.count - 1U;
}

// States are numbered as they are first reached from the empty one.
typedef struct {
    set_order orders[MOST_STATES];
    uint16_t count, number_of_code[ORDER_CODES];
} numbering;

static uint16_t number_of(numbering *n, set_order o) {
    unsigned code = ((o.count * 8 + o.first_out_count) * 4 + o.protected_count)
                        << POOL_WAYS * WAY_BITS |
                    o.ways;
    if (code && !n->number_of_code[code])
        n->orders[n->number_of_code[code] = n->count++] = o;
    return n->number_of_code[code];
}

static pool_state state_of(numbering *n, set_order o) {
    pool_state s = {.gives_own = o.count == POOL_WAYS || o.first_out_count};
    uint16_t evicted[POOL_WAYS];
    for (unsigned place = 0; place < o.count; place++) {
        s.present |= (uint8_t)(1U << 2 * way_at(o, place));
        evicted[place] = number_of(n, without(o, place));
        for (unsigned goes_first = 0; goes_first < 2; goes_first++)
            s.after_hit[way_at(o, place)][goes_first] =
                number_of(n, after_hit(o, place, goes_first));
    }
    for (unsigned waiting = 0; o.count && waiting < COUNT_OF(s.after_eviction); waiting++)
        s.after_eviction[waiting] = evicted[victim_place(o, waiting)];
    while (s.present >> 2 * s.free_way & 1)
        s.free_way++;
    for (unsigned goes_first = 0; o.count < POOL_WAYS && goes_first < 2; goes_first++)
        s.after_fill[goes_first] = number_of(n, after_fill(o, s.free_way, goes_first));
    return s;
}

static void fill_tables(void) {
    fill_hash();
    numbering *n = NEW(numbering, 1);
    n->count = 1;
    for (uint16_t state = 0; state < n->count; state++)
        pool_states[state] = state_of(n, n->orders[state]);
    free(n);
}

void pool_empty(line_pool *pool, uint32_t free_lines) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, fill_tables);
    pool->free_lines = free_lines;
    pool->pointer = 0;
    memset(pool->states, 0, sizeof pool->states);
}
