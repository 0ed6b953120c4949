#include "analyzer/footprint/line_index.h"

enum { FEWEST_LINES = 64 };

void line_index_grow(line_index *index) {
    free(index->slots);
    VECTOR_RESERVE(index->lines, FEWEST_LINES);
    index->slots = NEW(uint32_t, 2 * index->lines.capacity);
    index->mask = (uint32_t)(2 * index->lines.capacity - 1);
    for (uint32_t number = 0; number < index->lines.count; number++) {
        uint32_t hash = line_index_hash(index->lines.items[number]), at = hash & index->mask;
        while (index->slots[at])
            at = line_index_next(index, at);
        index->slots[at] = (hash & ~index->mask) | (number + 1);
    }
}

void line_index_clear(line_index *index) {
    free(index->slots);
    free(index->lines.items);
    *index = (line_index){0};
}
