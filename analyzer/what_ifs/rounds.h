// What the what-ifs that move loop iterations between lanes share. A round is one new iteration of
// a warp: a request for each role that some lane takes part in.
#pragma once

#include "analyzer/what_ifs/what_if.h"

// A flag for each loop: the uneven ones that may be mended. NULL if there are none.
void *plan_uneven_loops(rewrite *job);

// By role. All zeros is an empty one; free `items` when done.
typedef VECTOR(ws_record) loop_round;

// Gives `lane` the accesses of one iteration, which begin at `next`. Returns where they end.
const lane_access *round_take(loop_round *round, uint32_t lane, const lane_access *next,
                              const lane_access *end);
// Writes the round, and empties it.
void round_write(loop_round *round, rewrite *job, int thread, const loop *l, const ws_warp *warp,
                 uint64_t time);
