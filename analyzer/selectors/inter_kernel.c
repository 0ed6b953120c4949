#include "analyzer/footprint/footprint.h"
#include "analyzer/selectors/pc_selection.h"

typedef struct {
    const trace *trace;
    line_set once, twice; // the lines that at least so many launches load
} launch_lines;

static uint64_t after_launch(void *context, size_t launch, const line_set *by_site) {
    launch_lines *l = context;
    line_set loaded = footprint_union(trace_kernel_of(l->trace, launch), by_site, is_global_load);
    uint64_t growth = line_set_join_common(&l->twice, &loaded, &l->once);
    growth += line_set_join(&l->once, &loaded);
    line_set_free(&loaded);
    return growth;
}

static bool select_inter_kernel(pc_survey *survey, const char *argument, pc_marks marks,
                                ws_error *error) {
    (void)argument;
    const trace *t = survey->trace;
    launch_lines l = {.trace = t};
    footprint_job job = {OF_LINES, .after_launch = after_launch, .context = &l,
                         .totals = footprints_new(t)};
    bool ok = footprint_scan(survey, &job, error);
    for (size_t k = 0; k < t->kernels.count; k++)
        for (size_t site = 0; site < t->kernels.items[k].sites.count; site++)
            marks[k][site] = 2 * line_set_count_common(&job.totals[k][site], &l.twice) >
                             line_set_count(&job.totals[k][site]);
    footprints_free(t, job.totals);
    line_set_free(&l.once);
    line_set_free(&l.twice);
    return ok;
}

static const pc_selector inter_kernel = {
    .description = {.name = "inter-kernel",
                    .summary = "Loads most of whose lines another launch also loads"},
    .select = select_inter_kernel,
};
REGISTER(pc_selectors, inter_kernel);
