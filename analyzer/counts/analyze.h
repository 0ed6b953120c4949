// Counters and miss rates, for one set of choices or for several side by side.
// Neither of these describes the setup: see replay_describe.
#pragma once

#include "analyzer/counts/tally_table.h"

// Adds the table `launches`, `kernels`, `pcs`, `lines`, `arrays`, `sms`, `blocks` or `time`.
bool analyze(const scenario *s, const policy_pair *pair, grouping by, results *r, ws_error *error);

// Adds the table `compare`, with a row for each scenario, pair and group, and views of it as text.
bool compare(const scenario *scenarios, size_t scenario_count, const policy_pair *pairs,
             size_t pair_count, grouping by, results *r, ws_error *error);
