// Coalescing, lane use, hit/miss divergence, loop imbalance, bank conflicts and contended atomics.
#pragma once

#include "analyzer/replay/replay.h"

// Adds, for the selected launches: `divergence` (by launch), `divergence_kernels`,
// `divergence_pcs`, `divergence_lines`, `divergence_arrays`, `loops`, `sectors` and
// `request_lines`, and views of them as text. Costs a replay of L1 alone, whose `policy` is NULL
// for the preset's own.
bool divergence(const replay_setup *setup, const choice *policy, results *r, ws_error *error);
