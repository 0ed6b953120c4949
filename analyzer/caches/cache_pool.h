// The tags of an H100's L1, as bench/hardware/probes/l1.cu finds them.
//
// There are 512 sets of 4 tags, whatever the carve-out, and fewer lines of data, which any set may
// use. cache_pool.c says how a set is ordered. When the data runs out, a pointer that goes round
// the sets takes the last line of the next. A line that is waiting for a fill is passed over.
#pragma once

#include "analyzer/caches/cache_line.h"
#include "base/simd.h"

enum { POOL_SET_BITS = 9, POOL_SETS = 1 << POOL_SET_BITS, POOL_WAYS = 4 };
enum { POOL_MOST_LINES = POOL_SETS * POOL_WAYS };

// One state that a set can be in, and the numbers of those that it can go to. State 0 is empty.
// The last index of a change is 1 if it leaves the line to go first.
typedef struct {
    _Alignas(CPU_LINE_BYTES) uint16_t after_hit[POOL_WAYS][2];
    uint16_t after_fill[2];
    uint16_t after_eviction[1 << POOL_WAYS]; // by the ways that are waiting for a fill
    uint8_t present;                         // bit 2w is set if way w has a line
    uint8_t free_way;                        // POOL_WAYS if there is none
    bool gives_own;                          // it is full, or its last line goes first
} pool_state;

extern pool_state pool_states[];
extern uint16_t pool_hash[2][POOL_SETS];

typedef struct {
    cache_line lines[POOL_MOST_LINES]; // a set's four fill one line of the CPU's cache
    uint32_t free_lines, pointer;
    uint16_t states[POOL_SETS];
} line_pool;

void pool_empty(line_pool *pool, uint32_t free_lines);

// The hardware numbers its sets by another form of the hash, so in ours the pointer's order is
// mixed. The sets are stored in that order, which lets the CPU fetch them ahead of it.
ALWAYS_INLINE uint32_t pool_set_of(uint64_t line) {
    enum { MIXER = 21 };
    uint64_t set = line ^ pool_hash[0][(line >> POOL_SET_BITS) % POOL_SETS] ^
                   pool_hash[1][(line >> 2 * POOL_SET_BITS) % POOL_SETS];
    return (uint32_t)set * MIXER % POOL_SETS;
}

typedef struct {
    uint64_t line;
    size_t set;
} line_in_set;

ALWAYS_INLINE line_in_set pool_locate(uint64_t line) {
    return (line_in_set){line, pool_set_of(line)};
}

// NULL if the line is missing. Else `*way` is set.
ALWAYS_INLINE cache_line *pool_find(line_pool *pool, size_t set, uint64_t line, size_t *way) {
    cache_line *lines = pool->lines + set * POOL_WAYS;
    uint64_t found = simd_match_pairs(lines, line) & pool_states[pool->states[set]].present;
    if (!found)
        return NULL;
    *way = (size_t)__builtin_ctzll(found) / 2;
    return NOT_NULL(&lines[*way]);
}

// Of a set that has a line.
ALWAYS_INLINE cache_line *pool_evict(line_pool *pool, size_t set, uint32_t now) {
    const pool_state *state = &pool_states[pool->states[set]];
    cache_line *lines = pool->lines + set * POOL_WAYS;
    uint16_t after = state->after_eviction[simd_within_of_quads(lines, now + 1, LONGEST_WAIT)];
    pool->states[set] = after;
    return &lines[__builtin_ctz(state->present ^ pool_states[after].present) / 2];
}

// Frees a way of the set if it has none, and a line of data. Returns the victim, if any.
ALWAYS_INLINE cache_line *pool_make_room(line_pool *pool, size_t set, uint32_t now) {
    const pool_state *state = &pool_states[pool->states[set]];
    if (pool->free_lines && state->free_way < POOL_WAYS) {
        pool->free_lines--;
        return NULL;
    }
    // Whether the set gives its own cannot be predicted, so there is no branch on it.
    size_t pointer = (pool->pointer + !state->gives_own) % POOL_SETS;
    size_t giver = pointer ^ ((pointer ^ set) & (0 - (size_t)state->gives_own));
    while (UNLIKELY(!pool->states[giver]))
        giver = pointer = (pointer + 1) % POOL_SETS;
    pool->pointer = (uint32_t)pointer;
    return pool_evict(pool, giver, now);
}

typedef struct {
    uint64_t line;
    size_t set;
    uint32_t now;
    uint32_t needed; // sectors without which finding the tag is no hit
    bool may_allocate;
    bool goes_first; // the line is left as its set's next victim
} pool_access;

ALWAYS_INLINE cache_entry pool_use(line_pool *pool, pool_access a) {
    uint16_t *state = &pool->states[a.set];
    size_t way = 0;
    cache_line *line = pool_find(pool, a.set, a.line, &way);
    if (line) {
        if (a.goes_first || !(a.needed & ~(uint32_t)line->valid))
            *state = pool_states[*state].after_hit[way][a.goes_first];
        return (cache_entry){.line = line};
    }
    if (!a.may_allocate)
        return (cache_entry){.missed = true};
    cache_line *victim = pool_make_room(pool, a.set, a.now);
    line = &pool->lines[a.set * POOL_WAYS + pool_states[*state].free_way];
    *state = pool_states[*state].after_fill[a.goes_first];
    return (cache_entry){NOT_NULL(line), victim, true, victim};
}
