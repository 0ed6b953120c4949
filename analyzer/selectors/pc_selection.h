// The loads that a policy's `pcs=` parameter names. A selector is one file in analyzer/selectors/
// that ends with REGISTER(pc_selectors, it).
#pragma once

#include "analyzer/footprint/pc_survey.h"
#include "base/registry.h"
#include "base/results.h"

// By kernel and site.
typedef bool **pc_marks;

typedef struct {
    ws_description description;
    const char *argument; // what follows a colon, such as "N"; NULL if nothing does
    // Marks global loads only. `marks` start as false.
    bool (*select)(pc_survey *survey, const char *argument, pc_marks marks, ws_error *error);
} pc_selector;

// `text` is a selector or a list of PCs. Returns NULL on failure.
pc_marks pcs_select(pc_survey *survey, const char *text, ws_error *error);
void pcs_free(const trace *t, pc_marks marks);
// Notes the PCs of each kernel that has a `selected` launch, after `subject`. If they are
// `for_sides` of a set, it says when they leave one empty.
void pcs_note(const trace *t, const bool *selected, pc_marks marks, const char *subject,
              bool for_sides, results *r);
void pcs_list_selectors(results *r);

// For selectors: marks the best of each kernel's loads that ran, the lower PC among equals.
// With `count` 0 it takes a third of them, rounded up.
typedef double load_score(const load_profile *profile);
bool pcs_mark_best(pc_survey *survey, load_score *score, uint64_t count, pc_marks marks,
                   ws_error *error);
