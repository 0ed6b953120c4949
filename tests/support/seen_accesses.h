// A replay as a plain list of its accesses to L1, for models to follow.
#pragma once

#include "tests/support/replayed.h"

// One line of a request.
typedef struct {
    size_t launch, order;
    uint64_t time, block;
    uint32_t sm, warp, site;
    line_access part;
    l1_outcome outcome;
    uint32_t place, request_lines; // it is this one of so many, from 0
    uint32_t warp_age, resident_warps;
} seen_access;

typedef struct {
    VECTOR(seen_access) list; // in the order of the clock
    size_t launch;
} seen_accesses;

// Free `list.items`.
seen_accesses accesses_of(const trace *t, const gpu *g, replay_options options);
