#include "analyzer/selectors/pc_selection.h"
#include "base/number.h"

static double sectors(const load_profile *profile) {
    return (double)profile->sectors;
}

static bool select_top(pc_survey *survey, const char *argument, pc_marks marks, ws_error *error) {
    uint64_t count = 0;
    return parse_count(argument, 1, WS_MAX_SITES, &count, error) &&
           pcs_mark_best(survey, sectors, count, marks, error);
}

static const pc_selector top = {
    .description = {.name = "top",
                    .summary = "The N loads of a kernel that request the most sectors"},
    .argument = "N",
    .select = select_top,
};
REGISTER(pc_selectors, top);
