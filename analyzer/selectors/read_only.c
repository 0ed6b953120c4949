#include "analyzer/footprint/footprint.h"
#include "analyzer/selectors/pc_selection.h"

static bool select_read_only(pc_survey *survey, const char *argument, pc_marks marks,
                             ws_error *error) {
    (void)argument;
    const trace *t = survey->trace;
    footprint_job job = {OF_SECTORS, .with_writes = true, .totals = footprints_new(t)};
    bool ok = footprint_scan(survey, &job, error);
    for (size_t k = 0; k < t->kernels.count; k++) {
        const trace_kernel *kernel = &t->kernels.items[k];
        line_set written = footprint_union(kernel, job.totals[k], is_global_write);
        for (size_t site = 0; site < kernel->sites.count; site++)
            marks[k][site] = is_global_load(&kernel->sites.items[site]) &&
                             job.totals[k][site].pages &&
                             !line_set_count_common(&job.totals[k][site], &written);
        line_set_free(&written);
    }
    footprints_free(t, job.totals);
    return ok;
}

static const pc_selector read_only = {
    .description = {.name = "read-only",
                    .summary = "Loads of sectors that no launch of their kernel writes"},
    .select = select_read_only,
};
REGISTER(pc_selectors, read_only);
