// The tags of an H100's L1, as bench/hardware/probes/l1.cu finds them.
//
// There are 512 sets of 4 tags, whatever the carve-out, and fewer lines of data, which any set may
// use. A set is ordered from safest to next out. A hit moves its line to the front and protects it.
// At most two lines are protected, and a hit on the front one ends the other's protection. A new
// line goes in behind those that are. When the data runs out, a pointer that goes round the sets
// takes the last line of the next. A line that is waiting for a fill is passed over.
#pragma once

#include "analyzer/cache_line.h"
#include "base/simd.h"

enum { POOL_SET_BITS = 9, POOL_SETS = 1 << POOL_SET_BITS, POOL_WAYS = 4 };
enum { POOL_MOST_LINES = POOL_SETS * POOL_WAYS };
enum { ENTRY_BITS = 4, ENTRY_WAY = 3, ENTRY_GOES_FIRST = 4, ENTRY_PROTECTED = 8 };

// A set's four lines fill one line of the CPU's cache. Its `order` has an entry for each that is
// there, the safest lowest. An entry is known by its first bit.
typedef struct {
    uint16_t order;
    uint8_t ways; // bit 2w is set if way w has a line
    uint8_t end;  // past the last entry
} pool_set;

typedef struct {
    uint32_t free_lines, pointer;
    pool_set sets[POOL_SETS];
} line_pool;

extern uint16_t pool_hash[2][POOL_SETS];

// The hardware numbers its sets by another form of the hash, so in ours the pointer's order is
// mixed. The sets are stored in that order, which lets the CPU fetch them ahead of it.
ALWAYS_INLINE uint32_t pool_set_of(uint64_t line) {
    enum { MIXER = 21 };
    uint64_t set = line ^ pool_hash[0][(line >> POOL_SET_BITS) % POOL_SETS] ^
                   pool_hash[1][(line >> 2 * POOL_SET_BITS) % POOL_SETS];
    return (uint32_t)set * MIXER % POOL_SETS;
}

ALWAYS_INLINE uint32_t pool_find(const line_pool *pool, const cache_line *lines, uint32_t set,
                                 uint64_t line) {
    uint32_t found = simd_match_pairs(&lines[set * POOL_WAYS].tag, line) & pool->sets[set].ways;
    return found ? set * POOL_WAYS + (uint32_t)__builtin_ctz(found) / 2 : NO_SLOT;
}

ALWAYS_INLINE uint32_t order_with(uint32_t order, uint32_t at, uint32_t entry) {
    uint32_t before = order & ((1U << at) - 1);
    return before | entry << at | (order ^ before) << ENTRY_BITS;
}

ALWAYS_INLINE uint32_t order_without(uint32_t order, uint32_t at) {
    uint32_t before = (1U << at) - 1;
    return (order & before) | (order >> ENTRY_BITS & ~before);
}

ALWAYS_INLINE void pool_promote(pool_set *set, uint32_t way, bool goes_first) {
    const uint32_t ones = 0x1111, differences = (set->order ^ way * ones) & ENTRY_WAY * ones;
    uint32_t at = (uint32_t)__builtin_ctz((differences - ones) & 8 * ones) - 3;
    uint32_t others = order_without(set->order, at);
    uint32_t lapsed = at ? ENTRY_PROTECTED << 2 * ENTRY_BITS : ENTRY_PROTECTED << ENTRY_BITS;
    set->order = (uint16_t)(UNLIKELY(goes_first)
                                ? order_with(others, set->end - ENTRY_BITS, way | ENTRY_GOES_FIRST)
                                : (others << ENTRY_BITS | way | ENTRY_PROTECTED) & ~lapsed);
}

// Of a set that has a line. Returns the slot.
ALWAYS_INLINE uint32_t pool_evict(line_pool *pool, const cache_line *lines, uint32_t number,
                                  uint64_t now) {
    pool_set set = pool->sets[number];
    uint32_t last = set.end - ENTRY_BITS, at = last;
    lines += number * POOL_WAYS;
    while (UNLIKELY(line_pending(&lines[set.order >> at & ENTRY_WAY], now))) {
        if (!at) {
            at = last;
            break;
        }
        at -= ENTRY_BITS;
    }
    uint32_t way = set.order >> at & ENTRY_WAY;
    pool->sets[number] = (pool_set){(uint16_t)order_without(set.order, at),
                                    (uint8_t)(set.ways ^ 1U << 2 * way), (uint8_t)last};
    return number * POOL_WAYS + way;
}

// The next set with a line in it.
ALWAYS_INLINE uint32_t pool_advance(line_pool *pool, const cache_line *lines) {
    enum { SETS_AHEAD = 8 };
    uint32_t set = pool->pointer;
    do
        set = (set + 1) % POOL_SETS;
    while (UNLIKELY(!pool->sets[set].end));
    __builtin_prefetch(&lines[(set + SETS_AHEAD) % POOL_SETS * POOL_WAYS]);
    return pool->pointer = set;
}

// Frees a way of the set if it has none, and a line of data. Returns the victim's slot, if any.
ALWAYS_INLINE uint32_t pool_make_room(line_pool *pool, const cache_line *lines, uint32_t number,
                                      uint64_t now) {
    pool_set set = pool->sets[number];
    bool full = set.end == POOL_WAYS * ENTRY_BITS;
    if (pool->free_lines && !full) {
        pool->free_lines--;
        return NO_SLOT;
    }
    bool last_goes_first = (uint32_t)set.order << ENTRY_BITS >> set.end & ENTRY_GOES_FIRST;
    return pool_evict(pool, lines, full | last_goes_first ? number : pool_advance(pool, lines),
                      now);
}

// Returns the way.
ALWAYS_INLINE uint32_t pool_insert(pool_set *set, bool goes_first) {
    const uint32_t marks = ENTRY_PROTECTED | ENTRY_PROTECTED << ENTRY_BITS;
    uint32_t bit = (uint32_t)__builtin_ctz(~(uint32_t)set->ways & 0x55), way = bit / 2;
    uint32_t at =
        goes_first ? set->end : (uint32_t)__builtin_popcount(set->order & marks) * ENTRY_BITS;
    *set =
        (pool_set){(uint16_t)order_with(set->order, at, way | (goes_first ? ENTRY_GOES_FIRST : 0)),
                   (uint8_t)(set->ways | 1U << bit), (uint8_t)(set->end + ENTRY_BITS)};
    return way;
}

typedef struct {
    uint64_t line, now;
    uint32_t set;
    uint32_t needed; // sectors without which finding the tag is no hit
    bool may_allocate;
    bool goes_first; // the line is left as its set's next victim
} pool_access;

ALWAYS_INLINE cache_entry pool_use(line_pool *pool, const cache_line *lines, pool_access a) {
    uint32_t slot = pool_find(pool, lines, a.set, a.line);
    if (slot != NO_SLOT) {
        if (a.goes_first || !(a.needed & ~(uint32_t)lines[slot].valid))
            pool_promote(&pool->sets[a.set], slot % POOL_WAYS, a.goes_first);
        return (cache_entry){slot, NO_SLOT, false};
    }
    if (!a.may_allocate)
        return (cache_entry){NO_SLOT, NO_SLOT, true};
    uint32_t victim = pool_make_room(pool, lines, a.set, a.now);
    return (cache_entry){a.set * POOL_WAYS + pool_insert(&pool->sets[a.set], a.goes_first), victim,
                         true};
}
