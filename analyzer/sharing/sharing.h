// Who uses what: the lines of a launch or two, grouped by the exact set of blocks that use them.
// A "line" here is whichever unit the graph counts.
#pragma once

#include "traces/trace.h"

typedef struct {
    uint64_t unit_bytes;
    bool with_stores; // and atomics; otherwise only loads are uses
    uint64_t max_memory;
} sharing_rule;

// Its blocks, ascending, are `size` of the members.
typedef struct {
    uint32_t first, size, lines;
    uint32_t early; // how many of them belong to the first launch
} sharer_group;

typedef struct {
    VECTOR(uint64_t) blocks; // by vertex: its linear number. A second launch's follow the first's
    uint32_t early_vertices; // those of the first launch
    bool between;            // there are two launches, and only pairs across them count
    uint64_t lines;
    VECTOR(sharer_group) groups; // those that have a pair
    uint32_t *members;           // vertices
    size_t member_count;
} sharing;

// `count` is 1 or 2. Free the sharing whether this succeeds or not.
bool sharing_find(const trace *t, const size_t *launches, size_t count, sharing_rule rule,
                  sharing *s, ws_error *error);
void sharing_free(sharing *s);

static inline uint64_t group_pairs(const sharing *s, const sharer_group *g) {
    return s->between ? (uint64_t)g->early * (g->size - g->early)
                      : (uint64_t)g->size * (g->size - 1) / 2;
}
