// The loads that a policy's `pcs=` parameter names. A selector is one file in analyzer/selectors/
// that ends with REGISTER(pc_selectors, it).
#pragma once

#include "base/registry.h"
#include "base/results.h"
#include "traces/trace.h"

#include "analyzer/lanes/coalesce.h"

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

// By kernel and site.
typedef bool **pc_marks;

typedef struct {
    ws_description description;
    const char *argument; // what follows a colon, such as "N"; NULL if nothing does
    // Marks global loads only. `marks` start as false.
    bool (*select)(pc_survey *survey, const char *argument, pc_marks marks, ws_error *error);
} pc_selector;

static inline bool is_global_load(const ws_site *site) {
    return site->kind == WS_LOAD && site->space == WS_GLOBAL;
}

// `text` is a selector or a list of PCs. Returns NULL on failure.
pc_marks pcs_select(pc_survey *survey, const char *text, ws_error *error);
void pcs_free(const trace *t, pc_marks marks);
// Notes the PCs of each kernel that has a `selected` launch, after `subject`.
void pcs_note(const trace *t, const bool *selected, pc_marks marks, const char *subject,
              results *r);
void pcs_list_selectors(results *r);

// For selectors: marks the best of each kernel's loads that ran, the lower PC among equals.
// With `count` 0 it takes a third of them, rounded up.
typedef double load_score(const load_profile *profile);
bool pcs_mark_best(pc_survey *survey, load_score *score, uint64_t count, pc_marks marks,
                   ws_error *error);
