#include "analyzer/footprint/pc_survey.h"

#include "analyzer/footprint/footprint.h"

#include <omp.h>

typedef struct {
    const pc_survey *survey;
    size_t sites, stride; // of the launch being read; a stride keeps threads apart
    VECTOR(load_profile) by_thread;
} profiling;

static void before_launch(void *context, size_t launch) {
    enum { APART = 4 };
    profiling *p = context;
    p->sites = trace_kernel_of(p->survey->trace, launch)->sites.count;
    p->stride = p->sites + APART;
    p->by_thread.count = 0;
    VECTOR_COVER(p->by_thread, p->stride * (size_t)omp_get_max_threads());
}

static void on_request(void *context, int thread, const scanned_request *q) {
    profiling *p = context;
    load_profile *profile = &p->by_thread.items[(size_t)thread * p->stride + q->site_number];
    profile->line_accesses += q->line_count;
    profile->sectors += sectors_of(q->lines, q->line_count);
}

static uint64_t after_launch(void *context, size_t launch, const line_set *by_site) {
    (void)by_site;
    const profiling *p = context;
    load_profile *sum = p->survey->profiles[p->survey->trace->launches.items[launch].info.kernel];
    for (size_t first = 0; first < p->by_thread.count; first += p->stride) {
        for (size_t site = 0; site < p->sites; site++) {
            sum[site].line_accesses += p->by_thread.items[first + site].line_accesses;
            sum[site].sectors += p->by_thread.items[first + site].sectors;
        }
    }
    return 0;
}

bool pc_profile(pc_survey *survey, ws_error *error) {
    if (survey->profiles)
        return true;
    const trace *t = survey->trace;
    survey->profiles = NEW(load_profile *, t->kernels.count);
    for (size_t k = 0; k < t->kernels.count; k++)
        survey->profiles[k] = NEW(load_profile, t->kernels.items[k].sites.count);
    profiling p = {.survey = survey};
    footprint_job job = {OF_LINES,
                         .before_launch = before_launch,
                         .on_request = on_request,
                         .after_launch = after_launch,
                         .context = &p,
                         .totals = footprints_new(t)};
    bool ok = footprint_scan(survey, &job, error);
    for (size_t k = 0; k < t->kernels.count; k++)
        for (size_t site = 0; site < t->kernels.items[k].sites.count; site++)
            survey->profiles[k][site].distinct_lines = line_set_count(&job.totals[k][site]);
    footprints_free(t, job.totals);
    free(p.by_thread.items);
    return ok;
}

void pc_survey_free(pc_survey *survey) {
    for (size_t k = 0; survey->profiles && k < survey->trace->kernels.count; k++)
        free(survey->profiles[k]);
    free(survey->profiles);
}
