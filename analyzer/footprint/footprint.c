#include "analyzer/footprint/footprint.h"

#include "analyzer/footprint/memory_budget.h"
#include "base/cpu_cache.h"
#include "traces/launch_reader.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct {
    coalescer *coalescer;
    line_set *by_site;
    uint64_t set_bytes, counted_bytes;
    APART_FROM_OTHER_THREADS;
} scan_thread;

typedef struct {
    const pc_survey *survey;
    const footprint_job *job;
    const ws_launch *launch;
    const trace_kernel *kernel;
    scan_thread *threads;
    _Atomic uint64_t bytes;
} scan;

static void add_request(const scan *s, scan_thread *mine, const scanned_request *q) {
    line_set *set = &mine->by_site[q->site_number];
    mine->set_bytes -= line_set_bytes(set);
    for (const line_access *part = q->lines; part < q->lines + q->line_count; part++) {
        if (s->job->unit == OF_LINES)
            line_set_add(set, part->line);
        else
            sector_set_add(set, s->survey->layout, part->line, part->sectors);
    }
    mine->set_bytes += line_set_bytes(set);
}

static void scan_run(void *context, int thread, const record_run *run) {
    scan *s = context;
    const footprint_job *job = s->job;
    scan_thread *mine = &s->threads[thread];
    if (!within_budget(s->bytes, s->survey->max_memory))
        return;
    FOR_EACH_RECORD (r, run) {
        const ws_site *site = &s->kernel->sites.items[r->site];
        if (!is_global_load(site) && !(job->with_writes && is_global_write(site)))
            continue;
        uint32_t count = coalesce(mine->coalescer, r, site, global_origin(s->launch->context));
        scanned_request q = {run->warp.block, r->site, site, mine->coalescer->lines, count};
        if (job->unit != OF_NOTHING)
            add_request(s, mine, &q);
        if (job->on_request)
            job->on_request(job->context, thread, &q);
    }
    uint64_t bytes =
        mine->set_bytes + (job->thread_bytes ? job->thread_bytes(job->context, thread) : 0);
    if (bytes != mine->counted_bytes)
        s->bytes += bytes - mine->counted_bytes;
    mine->counted_bytes = bytes;
}

// Leaves every thread's sets empty.
static void end_launch(scan *s, size_t launch) {
    const footprint_job *job = s->job;
    line_set *by_site = s->threads[0].by_site;
    for (int thread = 0; thread < omp_get_max_threads(); thread++) {
        scan_thread *other = &s->threads[thread];
        for (size_t site = 0; thread && site < s->kernel->sites.count; site++)
            line_set_absorb(&by_site[site], &other->by_site[site]);
        s->bytes -= other->counted_bytes;
        other->set_bytes = other->counted_bytes = 0;
    }
    if (job->after_launch)
        s->bytes += job->after_launch(job->context, launch, by_site);
    for (size_t site = 0; site < s->kernel->sites.count; site++) {
        if (job->totals)
            s->bytes += line_set_join(&job->totals[s->launch->kernel][site], &by_site[site]);
        line_set_free(&by_site[site]);
    }
}

static bool scan_launch(scan *s, size_t launch, ws_error *error) {
    const trace *t = s->survey->trace;
    s->launch = &t->launches.items[launch].info;
    s->kernel = trace_kernel_of(t, launch);
    if (s->job->before_launch)
        s->job->before_launch(s->job->context, launch);
    bool ok = launch_scan(t, launch, scan_run, s, error);
    uint64_t most_bytes = s->bytes;
    end_launch(s, launch);
    return ok && (within_budget(MAX(most_bytes, s->bytes), s->survey->max_memory) ||
                  fail_over_budget(error, "keep each PC's footprint", s->survey->max_memory));
}

bool footprint_scan(const pc_survey *survey, const footprint_job *job, ws_error *error) {
    const trace *t = survey->trace;
    size_t threads = (size_t)omp_get_max_threads(), most_sites = 0;
    for (size_t k = 0; k < t->kernels.count; k++)
        most_sites = MAX(most_sites, t->kernels.items[k].sites.count);
    scan s = {survey, job, .threads = NEW(scan_thread, threads)};
    for (size_t i = 0; i < threads; i++)
        s.threads[i] = (scan_thread){.coalescer = coalescer_new(survey->layout),
                                     .by_site = NEW(line_set, most_sites)};
    bool ok = true;
    for (size_t launch = 0; ok && launch < t->launches.count; launch++)
        ok = scan_launch(&s, launch, error);
    for (size_t i = 0; i < threads; i++) {
        coalescer_free(s.threads[i].coalescer);
        free(s.threads[i].by_site);
    }
    free(s.threads);
    return ok;
}

footprints footprints_new(const trace *t) {
    footprints sets = NEW(line_set *, t->kernels.count);
    for (size_t k = 0; k < t->kernels.count; k++)
        sets[k] = NEW(line_set, t->kernels.items[k].sites.count);
    return sets;
}

void footprints_free(const trace *t, footprints sets) {
    for (size_t k = 0; k < t->kernels.count; k++) {
        for (size_t site = 0; site < t->kernels.items[k].sites.count; site++)
            line_set_free(&sets[k][site]);
        free(sets[k]);
    }
    free(sets);
}

line_set footprint_union(const trace_kernel *kernel, const line_set *by_site,
                         bool (*wanted)(const ws_site *site)) {
    line_set all = {0};
    for (size_t site = 0; site < kernel->sites.count; site++)
        if (wanted(&kernel->sites.items[site]))
            line_set_join(&all, &by_site[site]);
    return all;
}
