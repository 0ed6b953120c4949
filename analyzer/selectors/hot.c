#include "analyzer/selectors/pc_selection.h"

static double accesses_per_line(const load_profile *profile) {
    return (double)profile->line_accesses / (double)profile->distinct_lines;
}

static bool select_hot(pc_survey *survey, const char *argument, pc_marks marks, ws_error *error) {
    (void)argument;
    return pcs_mark_best(survey, accesses_per_line, 0, marks, error);
}

static const pc_selector hot = {
    .description = {.name = "hot",
                    .summary = "The third of a kernel's loads, rounded up, with the most accesses "
                               "per distinct line"},
    .select = select_hot,
};
REGISTER(pc_selectors, hot);
