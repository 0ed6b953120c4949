// The few changes that would save most, each with its place, its evidence and its saving.
#pragma once

#include "analyzer/replay/replay.h"

// Adds the table `findings`, best first. Costs a replay, and one more for each what-if that has
// something to mend.
bool advise(const replay_setup *setup, const policy_pair *pair, results *r, ws_error *error);
