// Numbers lines from 0 as they are first met, so that what is known of them can lie in arrays.
//
// A table of 4-byte slots points into the list of lines, and keeps neighbouring lines in
// neighbouring slots. It is not khash because an SM's share of a scattered array has to be small,
// and look-ups have to be prefetched.
#pragma once

#include "base/hash.h"

enum { INDEX_RUN_LINES = 16 };

// All zeros is an empty one.
typedef struct {
    VECTOR(uint64_t) lines; // by number
    uint32_t *slots;        // 0, or a number plus one below the bits of the hash that `mask` omits
    uint32_t mask;
} line_index;

static inline uint32_t line_index_hash(uint64_t line) {
    return (uint32_t)(hash_below(line / INDEX_RUN_LINES, UINT32_MAX) ^ line % INDEX_RUN_LINES);
}

// An odd step reaches every slot, and this one keeps a run together.
static inline uint32_t line_index_next(const line_index *index, uint32_t at) {
    return (at + INDEX_RUN_LINES + 1) & index->mask;
}

void line_index_grow(line_index *index);
void line_index_clear(line_index *index);

static inline void line_index_prefetch(const line_index *index, uint64_t line) {
    if (index->slots)
        __builtin_prefetch(&index->slots[line_index_hash(line) & index->mask]);
}

static inline uint32_t line_index_of(line_index *index, uint64_t line) {
    if (UNLIKELY(index->lines.count == index->lines.capacity))
        line_index_grow(index);
    uint32_t hash = line_index_hash(line), mask = index->mask, at = hash & mask;
    for (uint32_t slot; (slot = index->slots[at]); at = line_index_next(index, at))
        if ((slot ^ hash) <= mask && index->lines.items[(slot & mask) - 1] == line)
            return (slot & mask) - 1;
    uint32_t number = (uint32_t)index->lines.count++;
    index->lines.items[number] = line;
    index->slots[at] = (hash & ~mask) | (number + 1);
    return number;
}

// There are two slots for each line that fits. One that cannot grow again is over any budget.
static inline uint64_t line_index_bytes(const line_index *index) {
    return index->mask == UINT32_MAX ? UINT64_MAX >> 12 : 2 * VECTOR_BYTES(index->lines);
}
