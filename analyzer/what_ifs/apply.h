// Makes the trace that a what-if stands for.
#pragma once

#include "analyzer/replay/replay.h"

typedef struct {
    const choice *what_if;
    array_catalog *arrays; // of the setup's trace
    // May be NULL. Marks the sites of a launch that are to be mended, and says if there are any.
    bool (*narrow)(void *context, size_t launch, bool *allowed);
    void *context;
    // May be NULL. Gets the assumptions, and a row of the table `what_ifs` for each kernel.
    results *results;
} what_if_request;

// The new trace has the same launches and sites, and lives in a temporary file until it is closed.
trace *what_if_apply(const replay_setup *setup, const what_if_request *request, ws_error *error);
