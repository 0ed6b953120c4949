#include "analyzer/selectors/pc_selection.h"

static bool select_all(pc_survey *survey, const char *argument, pc_marks marks, ws_error *error) {
    (void)argument, (void)error;
    for (size_t k = 0; k < survey->trace->kernels.count; k++) {
        const trace_kernel *kernel = &survey->trace->kernels.items[k];
        for (size_t i = 0; i < kernel->sites.count; i++)
            marks[k][i] = is_global_load(&kernel->sites.items[i]);
    }
    return true;
}

static const pc_selector all = {
    .description = {.name = "all", .summary = "Every global load"},
    .select = select_all,
};
REGISTER(pc_selectors, all);
