// Numbers lines from 0 as they are first met, so that what is known of them can lie in arrays.
#pragma once

#include "base/hash.h"

// Neighbours share a look-up. Longer pages waste memory on an SM's share of a scattered array.
enum { INDEX_PAGE_LINES = 8 };

typedef struct {
    uint32_t after[INDEX_PAGE_LINES]; // a line's number plus one; 0 if it has none
} index_page;

NUMBER_MAP(index_pages, index_page) // NOLINT(clang-analyzer-*): inside khash

// All zeros is an empty one.
typedef struct {
    khash_t(index_pages) * pages;
    VECTOR(uint64_t) lines; // by number
    uint64_t recent_key;
    index_page *recent;
} line_index;

static inline uint32_t line_index_of(line_index *index, uint64_t line) {
    if (!index->recent || index->recent_key != line / INDEX_PAGE_LINES) {
        if (!index->pages)
            index->pages = kh_init(index_pages);
        index->recent = index_pages_at(index->pages, index->recent_key = line / INDEX_PAGE_LINES);
    }
    uint32_t *after = &index->recent->after[line % INDEX_PAGE_LINES];
    if (!*after) {
        VECTOR_PUSH(index->lines, line);
        *after = (uint32_t)index->lines.count;
    }
    return *after - 1;
}

static inline void line_index_clear(line_index *index) {
    kh_destroy(index_pages, index->pages);
    free(index->lines.items);
    *index = (line_index){0};
}

#define VECTOR_BYTES(vector) ((uint64_t)(vector).capacity * sizeof *(vector).items)

static inline uint64_t line_index_bytes(const line_index *index) {
    return index->pages ? MAP_BYTES(index->pages) + VECTOR_BYTES(index->lines) : 0;
}

// Adds zeroed items until the vector has at least `wanted`.
#define VECTOR_COVER(vector, wanted)                                                               \
    do {                                                                                           \
        if ((vector).count < (wanted)) {                                                           \
            size_t missing_items = (wanted) - (vector).count;                                      \
            VECTOR_RESERVE(vector, missing_items);                                                 \
            memset((vector).items + (vector).count, 0, missing_items * sizeof *(vector).items);    \
            (vector).count += missing_items;                                                       \
        }                                                                                          \
    } while (0)
