// Where a trace's reuse is, and how much of it the caches catch. docs/locality.md has the tables.
#pragma once

#include "analyzer/replay/replay.h"

typedef struct {
    const char *pcs;   // the shared PCs, unless the L1 policy names its own; NULL for `hot`
    const char *table; // only this one is needed; NULL for all
    bool text_only;    // no table is needed that the text does not show in some form
} locality_options;

// Whether `name` is one of the tables, and if not which was meant.
bool locality_check_table(const char *name, ws_error *error);

// Adds the tables for the selected launches, from one replay. It does not describe the setup: see
// replay_describe. Call it outside any parallel region.
bool locality(const replay_setup *setup, const policy_pair *pair, locality_options options,
              results *r, ws_error *error);
