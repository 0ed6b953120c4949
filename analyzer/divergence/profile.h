// What a launch's records show with no cache: how each instruction accesses memory, the loops, and
// how the work is spread. One profiler serves launch after launch.
#pragma once

#include "analyzer/caches/l1.h"
#include "analyzer/divergence/loops.h"
#include "analyzer/divergence/uses.h"

// Work is counted in memory instructions.
typedef struct {
    uint64_t work, blocks, busiest_block;
    uint64_t warp_slots; // the work if each warp had as much as the busiest of its block
} work_spread;

// A named array; or else the stretch that some instructions cover, each overlapping another.
typedef struct {
    uint64_t number; // the same for all that share it, and 0 for a barrier
    uint64_t begin, end;
} storage;

// An instruction that ran.
typedef struct {
    const ws_site *site;
    uint32_t number;
    uint64_t back_from;   // one more than the highest PC that a loop came back to it from, or 0
    access_totals totals; // over all its arrays
    const site_use *uses; // one for each of those
    size_t use_count;
    const site_use *use; // of the array that it used most; NULL for a barrier
    storage storage;
} site_profile;

typedef struct launch_profile {
    const trace *trace;
    const gpu *gpu;
    array_catalog *arrays;

    size_t launch;
    const ws_launch *info;
    const ws_site *sites;
    size_t site_count;
    array_map map;
    use_set uses;             // sorted by site, then array
    VECTOR(site_profile) ran; // by PC
    work_spread spread;
    loop_list loops; // after profile_loops

    struct profile_worker *workers;
} launch_profile;

// `arrays` may be those of the trace that `t` was made from. Both must outlive the profile.
launch_profile profile_of(const trace *t, const gpu *g, array_catalog *arrays);
void profile_free(launch_profile *p);

// Forgets the launch before.
void profile_begin(launch_profile *p, size_t launch);
// Optional, between the two others: counts a load's outcome, from any thread of a replay.
void profile_outcome(launch_profile *p, const request *q, const l1_outcome *outcomes);
bool profile_read(launch_profile *p, ws_error *error);
