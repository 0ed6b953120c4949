// Every fully associative, sectored LRU cache at once.
//
// A cache of N lines keeps a tag while fewer than N other lines are used between its uses, and a
// sector while that holds for every gap since the sector was filled. So each sector remembers the
// longest such distance: its *need*.
//
// Each use takes the next stamp, and kills the line's previous one. A distance is the stamps since
// that one, less the dead among them, which a bitmap under a 16-way tree of counts gives in one
// load per level. A line's first use does not touch the tree at all.
#pragma once

#include "analyzer/footprint/line_index.h"
#include "analyzer/lanes/coalesce.h"
#include "base/sort.h"

// Distances are kept in bins: exact below 8, then four to each doubling. The modelled cache's own
// size splits one of those, so that it too is an edge.
enum { DISTANCE_BINS = 128, NEVER_USED = DISTANCE_BINS - 1 };

static inline uint8_t distance_bin(uint64_t distance) {
    unsigned shift = bit_length(distance >> 3);
    return (uint8_t)(shift * 4 + (distance >> shift));
}

static inline uint64_t distance_bin_start(unsigned bin) {
    return bin < 8 ? bin : (uint64_t)(4 + bin % 4) << (bin / 4 - 1);
}

// A cache of `lines`, if that is an edge, has the sectors whose needs are below this.
static inline uint8_t need_of(uint64_t lines, uint64_t own_lines) {
    return (uint8_t)(distance_bin(lines) + (lines >= own_lines));
}

typedef uint8_t sector_needs __attribute__((vector_size(MAX_SECTORS_PER_LINE)));

// The sectors, of those given, that a cache has whose size has this `need`.
static inline uint32_t sectors_kept(sector_needs needs, uint32_t sectors, uint8_t need) {
    uint64_t kept = (uint64_t)(needs < need) & UINT64_C(0x8040201008040201);
    return (uint32_t)(kept * UINT64_C(0x0101010101010101) >> 56) & sectors;
}

typedef struct {
    sector_needs needs;
    uint32_t stamp;   // 0 if it is not in the stack
    uint32_t partial; // its place in `partials` plus one, or 0
} stacked_line;

// The needs of what was written to a line's sectors in part: they are whole once all of it is kept.
typedef struct {
    uint8_t needs[GRANULES_PER_LINE];
} granule_needs;

enum { TREE_WAYS = 16, MOST_TREE_LEVELS = 7 };

// All zeros is an empty one.
typedef struct {
    VECTOR(stacked_line) lines; // by the numbers of a line_index
    VECTOR(granule_needs) partials;
    uint32_t now, last_stamp, levels;
    uint64_t *dead;
    // For each word of `dead`, and then each group of the level below: the dead stamps of the later
    // ones in its own group.
    uint32_t *dead_after[MOST_TREE_LEVELS];
} lru_stack;

typedef struct {
    sector_needs needs; // as the use found them
    uint8_t distance;   // its bin, or NEVER_USED
} stack_use;

typedef struct {
    uint64_t lines[DISTANCE_BINS];   // by distance
    uint64_t sectors[DISTANCE_BINS]; // by need
} stack_counts;

static inline void stack_count(stack_counts *counts, uint32_t sectors, stack_use found) {
    counts->lines[found.distance]++;
    FOR_EACH_BIT (sector, sectors)
        counts->sectors[found.needs[sector]]++;
}

// Makes the line the most recent. `lines` must cover its number.
stack_use lru_stack_use(lru_stack *s, uint32_t number, uint64_t own_lines);

// These change the sectors of a line in every cache that has it.
static inline void lru_stack_fill(lru_stack *s, uint32_t number, uint32_t sectors) {
    sector_needs bits = {1, 2, 4, 8, 16, 32, 64, 128};
    s->lines.items[number].needs &= (sector_needs)((bits & (uint8_t)sectors) == 0);
}

void lru_stack_write(lru_stack *s, uint32_t number, line_layout layout, uint32_t sectors,
                     uint32_t granules);
// Returns the needs from before.
sector_needs lru_stack_invalidate(lru_stack *s, uint32_t number, uint32_t sectors);

// The sectors that a cache without a limit has.
static inline uint32_t lru_stack_sectors(const lru_stack *s, uint32_t number) {
    const stacked_line *line = &s->lines.items[number];
    return line->stamp ? sectors_kept(line->needs, UINT8_MAX, NEVER_USED) : 0;
}

void lru_stack_clear(lru_stack *s);
uint64_t lru_stack_bytes(const lru_stack *s);
