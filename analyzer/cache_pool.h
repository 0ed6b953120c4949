// The tags of an H100's L1, as bench/hardware/probes/l1.cu finds them.
//
// There are 512 sets of 4 tags, whatever the carve-out, and fewer lines of data, which any set may
// use. A set is ordered from safest to next out. A hit moves its line to the front and protects it.
// At most two lines are protected, and a hit on the front one ends the other's protection. A new
// line goes in behind those that are. When the data runs out, a pointer that goes round the sets
// takes the last line of the next. A line that is waiting for a fill is passed over.
#pragma once

#include "base/memory.h"

enum { POOL_SET_BITS = 9, POOL_SETS = 1 << POOL_SET_BITS, POOL_WAYS = 4 };
enum { POOL_MOST_LINES = POOL_SETS * POOL_WAYS };
enum { ENTRY_BITS = 16, ENTRY_PROTECTED = 1 << 15, ENTRY_GOES_FIRST = 1 << 14 };

// Four 16-bit fields each, with the safest line in the lowest. Empty ways come last, and are 0.
typedef struct {
    uint64_t prints;
    uint64_t entries; // a line's slot, and the two marks above
} pool_set;

typedef struct {
    pool_set sets[POOL_SETS];
    uint32_t taken, lines, pointer;
} line_pool;

extern uint16_t pool_hash[2][POOL_SETS];

ALWAYS_INLINE pool_set *pool_set_of(line_pool *pool, uint64_t line) {
    return &pool->sets[line % POOL_SETS ^ pool_hash[0][(line >> POOL_SET_BITS) % POOL_SETS] ^
                       pool_hash[1][(line >> 2 * POOL_SET_BITS) % POOL_SETS]];
}

ALWAYS_INLINE uint64_t pool_print(uint64_t line) {
    return (uint16_t)(line >> POOL_SET_BITS << 1 | 1);
}

// From here on a way is known by its field's first bit: 0, 16, 32 or 48.
enum { NO_WAY = 64 };

// Has a bit for each way with this print, and at times for one that follows such a way.
ALWAYS_INLINE uint64_t pool_matches(const pool_set *set, uint64_t print) {
    const uint64_t ones = 0x0001000100010001, differences = set->prints ^ print * ones;
    return ((differences - ones) & ~differences) >> (ENTRY_BITS - 1) & ones;
}

ALWAYS_INLINE uint32_t pool_slot(const pool_set *set, uint64_t way) {
    return (set->entries >> way) % POOL_MOST_LINES;
}

// Where the empty ways begin: NO_WAY in a full set.
ALWAYS_INLINE uint64_t pool_end(const pool_set *set) {
    return set->prints ? (uint64_t)(79 - __builtin_clzll(set->prints)) & ~UINT64_C(15) : 0;
}

ALWAYS_INLINE uint64_t fields_with(uint64_t fields, uint64_t way, uint64_t value) {
    uint64_t before = fields & ((UINT64_C(1) << way) - 1);
    return before | value << way | (fields ^ before) << ENTRY_BITS;
}

ALWAYS_INLINE uint64_t fields_without(uint64_t fields, uint64_t way) {
    uint64_t before = (UINT64_C(1) << way) - 1;
    return (fields & before) | (fields >> ENTRY_BITS & ~before);
}

ALWAYS_INLINE uint32_t pool_remove(pool_set *set, uint64_t way) {
    uint32_t slot = pool_slot(set, way);
    *set = (pool_set){fields_without(set->prints, way), fields_without(set->entries, way)};
    return slot;
}

// The set must have an empty way.
ALWAYS_INLINE void pool_insert(pool_set *set, uint64_t print, uint32_t slot, bool goes_first) {
    const uint64_t marks = ENTRY_PROTECTED | (uint64_t)ENTRY_PROTECTED << ENTRY_BITS;
    uint64_t way = goes_first ? pool_end(set)
                              : (uint64_t)__builtin_popcountll(set->entries & marks) * ENTRY_BITS;
    set->prints = fields_with(set->prints, way, print);
    set->entries = fields_with(set->entries, way, slot | (goes_first ? ENTRY_GOES_FIRST : 0));
}

ALWAYS_INLINE void pool_protect(pool_set *set, uint64_t way, uint64_t print) {
    uint64_t slot = pool_remove(set, way);
    uint64_t lapsed = (uint64_t)ENTRY_PROTECTED << (way ? 2 * ENTRY_BITS : ENTRY_BITS);
    set->prints = set->prints << ENTRY_BITS | print;
    set->entries = (set->entries << ENTRY_BITS | slot | ENTRY_PROTECTED) & ~lapsed;
}

// The next set with a line in it.
ALWAYS_INLINE pool_set *pool_advance(line_pool *pool) {
    // The hardware numbers its sets by another form of the hash, so in ours its order is mixed.
    enum { POINTER_STEP = 317 };
    for (;;) {
        pool_set *set = &pool->sets[(pool->pointer += POINTER_STEP) % POOL_SETS];
        if (set->prints)
            return set;
    }
}
