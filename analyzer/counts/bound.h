// A lower bound on the global load misses of any policy in L1's sets and ways.
#pragma once

#include "analyzer/replay/replay.h"

// As replay, for a job without an observer whose L1 policies may be `bound`. In such a pair's
// outcome the misses are all in `l1_loads.line_misses`, and `sm_cycles` is NULL.
bool replay_with_bounds(const replay_setup *setup, const replay_job *job, ws_error *error);
