// A trace that is to be read without a replay, and what its loads do over all of it.
#pragma once

#include "analyzer/lanes/coalesce.h"
#include "traces/trace.h"

static inline bool is_global_load(const ws_site *site) {
    return site->kind == WS_LOAD && site->space == WS_GLOBAL;
}

static inline bool is_global_write(const ws_site *site) {
    return (site->kind == WS_STORE || site->kind == WS_ATOMIC) && site->space == WS_GLOBAL;
}

// What the global loads of one site did, over all launches of its kernel.
typedef struct {
    uint64_t sectors, line_accesses, distinct_lines;
} load_profile;

// Selectors share this, so that the trace is read for profiles at most once.
typedef struct {
    const trace *trace;
    line_layout layout;
    uint64_t max_memory;
    load_profile **profiles; // by kernel and site; NULL until pc_profile is called
} pc_survey;

bool pc_profile(pc_survey *survey, ws_error *error);
void pc_survey_free(pc_survey *survey);
