// A launch's loops, found from the order of its memory instructions.
//
// The compiler unrolls a loop into copies of its body, and adds more for the remainder. All copies
// of one access in the source share a role, and a lane's trips are the runs of its busiest role.
#pragma once

#include "base/memory.h"

enum { LOOP_LEVELS = 4 }; // of a nest, from the innermost; those around them are ignored

// A visit is one warp's time in a loop, from entry to exit.
typedef struct {
    uint64_t longest;         // trip count; 0 where all lanes keep in step
    uint64_t iterations;      // of warps: each visit's longest trip count, summed
    uint64_t trips, slots;    // of lanes: those run, and those run or waited through
    uint64_t even_iterations; // if uneven visits' trips were spread over the warp
} trip_counts;

typedef struct {
    size_t first, end;    // in the profile's `ran`
    uint32_t height;      // 0 if no loop lies within it
    uint32_t copies;      // of the body
    VECTOR(size_t) roles; // the first instruction of each, in `ran`
    uint32_t *role_of;    // by instruction, from `first`
    bool collective;      // it has a barrier, or an instruction whose lanes are not threads
    trip_counts counts;
    bool uneven; // lanes wait for each other here; no two such loops overlap
} loop;

typedef VECTOR(loop) loop_list;

struct launch_profile;
// Fills in the loops of a profile that has been read, inner ones first. Reads the records again,
// once for each level of nesting, if some lanes sit out some iterations.
bool profile_loops(struct launch_profile *p, ws_error *error);
void loops_free(loop_list *loops);
void trip_counts_add(trip_counts *sum, const trip_counts *more);

static inline uint64_t spare_iterations(const trip_counts *c) {
    return c->iterations - c->even_iterations;
}

// ---- loop_shapes.c ----

// The first step of profile_loops: all but `counts` and `uneven`.
void find_loops(struct launch_profile *p);

static inline bool loop_holds(const loop *outer, const loop *inner) {
    return outer->first <= inner->first && inner->end <= outer->end;
}
