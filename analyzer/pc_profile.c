// Reads the whole trace for what each load PC does. It remembers 2 bits per line and PC where the
// lines are dense, and up to 32 bytes where they are far apart.
#include "analyzer/line_set.h"
#include "analyzer/memory_budget.h"
#include "analyzer/pc_selection.h"
#include "traces/launch_reader.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct {
    load_profile profile;
    line_set lines;
} site_tally;

typedef struct {
    coalescer *coalescer;
    site_tally **kernels; // each NULL until it is met
} thread_tally;

typedef struct {
    const pc_survey *survey;
    const ws_launch *launch;
    thread_tally *threads;
    _Atomic uint64_t bytes;
} profiling;

static void tally_run(void *context, int thread, const record_run *run) {
    profiling *p = context;
    if (!within_budget(p->bytes, p->survey->max_memory))
        return;
    const trace_kernel *kernel = &p->survey->trace->kernels.items[p->launch->kernel];
    coalescer *c = p->threads[thread].coalescer;
    site_tally **sites = &p->threads[thread].kernels[p->launch->kernel];
    if (!*sites)
        *sites = NEW(site_tally, kernel->sites.count);
    FOR_EACH_RECORD (r, run) {
        const ws_site *site = &kernel->sites.items[r->site];
        if (!is_global_load(site))
            continue;
        site_tally *tally = &(*sites)[r->site];
        uint32_t count = coalesce(c, r, site, global_origin(p->launch->context));
        uint64_t bytes = line_set_bytes(&tally->lines);
        tally->profile.line_accesses += count;
        tally->profile.sectors += sectors_of(c->lines, count);
        for (uint32_t i = 0; i < count; i++)
            line_set_add(&tally->lines, c->lines[i].line);
        if (line_set_bytes(&tally->lines) != bytes)
            p->bytes += line_set_bytes(&tally->lines) - bytes;
    }
}

static load_profile *merge_kernel(const profiling *p, int threads, size_t kernel) {
    size_t sites = p->survey->trace->kernels.items[kernel].sites.count;
    load_profile *profiles = NEW(load_profile, sites);
    for (size_t site = 0; site < sites; site++) {
        line_set lines = {0};
        for (int thread = 0; thread < threads; thread++) {
            site_tally *tallies = p->threads[thread].kernels[kernel];
            if (!tallies)
                continue;
            profiles[site].sectors += tallies[site].profile.sectors;
            profiles[site].line_accesses += tallies[site].profile.line_accesses;
            line_set_absorb(&lines, &tallies[site].lines);
        }
        profiles[site].distinct_lines = line_set_count(&lines);
        line_set_free(&lines);
    }
    for (int thread = 0; thread < threads; thread++)
        free(p->threads[thread].kernels[kernel]);
    return profiles;
}

bool pc_profile(pc_survey *survey, ws_error *error) {
    if (survey->profiles)
        return true;
    const trace *t = survey->trace;
    int threads = omp_get_max_threads();
    profiling p = {.survey = survey, .threads = NEW(thread_tally, (size_t)threads)};
    for (int i = 0; i < threads; i++)
        p.threads[i] =
            (thread_tally){coalescer_new(survey->layout, 0), NEW(site_tally *, t->kernels.count)};
    bool ok = true;
    for (size_t launch = 0; ok && launch < t->launches.count; launch++) {
        p.launch = &t->launches.items[launch].info;
        ok = launch_scan(t, launch, tally_run, &p, error) &&
             (within_budget(p.bytes, survey->max_memory) ||
              fail_over_budget(error, "count each PC's lines", survey->max_memory));
    }
    survey->profiles = NEW(load_profile *, t->kernels.count);
    for (size_t kernel = 0; kernel < t->kernels.count; kernel++)
        survey->profiles[kernel] = merge_kernel(&p, threads, kernel);
    for (int i = 0; i < threads; i++) {
        coalescer_free(p.threads[i].coalescer);
        free(p.threads[i].kernels);
    }
    free(p.threads);
    return ok;
}

void pc_survey_free(pc_survey *survey) {
    for (size_t k = 0; survey->profiles && k < survey->trace->kernels.count; k++)
        free(survey->profiles[k]);
    free(survey->profiles);
}

typedef struct {
    double score;
    uint64_t pc;
    size_t site;
} scored_load;

static int best_first(const void *left, const void *right) {
    const scored_load *a = left, *b = right;
    if (a->score != b->score)
        return ORDER_OF(b->score, a->score);
    return a->pc != b->pc ? ORDER_OF(a->pc, b->pc) : ORDER_OF(a->site, b->site);
}

bool pcs_mark_best(pc_survey *survey, load_score *score, uint64_t count, pc_marks marks,
                   ws_error *error) {
    if (!pc_profile(survey, error))
        return false;
    VECTOR(scored_load) loads = {0};
    for (size_t k = 0; k < survey->trace->kernels.count; k++) {
        const trace_kernel *kernel = &survey->trace->kernels.items[k];
        loads.count = 0;
        for (size_t i = 0; i < kernel->sites.count; i++)
            if (survey->profiles[k][i].sectors)
                VECTOR_PUSH(loads, (scored_load){score(&survey->profiles[k][i]),
                                                 kernel->sites.items[i].pc, i});
        VECTOR_SORT(loads, best_first);
        uint64_t wanted = count ? count : (loads.count + 2) / 3;
        for (size_t i = 0; i < MIN(wanted, loads.count); i++)
            marks[k][loads.items[i].site] = true;
    }
    free(loads.items);
    return true;
}
