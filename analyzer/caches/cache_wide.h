// Look-up and ranking for sets too wide to scan: a hash map of the tags, and for each set a
// tournament whose winner is the way of lowest rank.
#pragma once

#include "base/hash.h"

typedef struct wide_index wide_index;

// With no sets, there is only the map. All ranks start as 0.
wide_index *wide_new(uint32_t sets, uint32_t ways);
void wide_free(wide_index *w);
uint64_t wide_map_bytes(const wide_index *w);

void wide_prefetch(const wide_index *w, uint64_t line);
// UINT32_MAX if the line is absent.
uint32_t wide_find(const wide_index *w, uint64_t line);
uint32_t wide_find_or_add(wide_index *w, uint64_t line, uint32_t slot);
// `evicted` may be NULL.
void wide_replace(wide_index *w, const uint64_t *evicted, uint64_t line, uint32_t slot);
uint32_t wide_count(const wide_index *w);
void wide_clear(wide_index *w); // of the map alone

// `ranks` are the set's.
void wide_reorder(wide_index *w, uint32_t set, const uint64_t *ranks, uint32_t changed_way);
uint32_t wide_lowest(const wide_index *w, uint32_t set, const uint64_t *ranks, ws_ways among);
