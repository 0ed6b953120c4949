#include "cli/sweep/jobs.h"

#include "analyzer/counts/analyze.h"
#include "analyzer/hdf5/saved_results.h"
#include "base/progress.h"
#include "cli/sweep/parts.h"
#include "traces/wst/frame_cache.h"

#include <malloc.h>
#include <omp.h>

// Of --max-memory, decoded records may take this share.
enum { KEPT_FRAMES_DIVISOR = 4 };

// Opened by the first of its jobs, and closed by the last.
typedef struct {
    omp_lock_t lock;
    uint64_t stamp;
    size_t jobs_left;
    trace *trace;
    bool *selected;
    char *failure;
} shared_trace;

typedef struct {
    const sweep_plan *plan;
    const char *parts;
    job_outcome *outcomes;
    shared_trace *traces;
    progress bar;
} runner;

static shared_trace *trace_of(const runner *r, size_t job) {
    return &r->traces[job / r->plan->jobs_per_trace];
}

static char *part_of(const runner *r, size_t number) {
    uint64_t stamp = trace_of(r, number)->stamp;
    sweep_job job = sweep_job_at(r->plan, number);
    char *path = r->parts && stamp ? part_path(r->parts, r->plan, &job, stamp) : NULL;
    sweep_job_free(&job);
    return path;
}

static void close_trace(shared_trace *t) {
    if (t->trace)
        frames_forget(t->trace);
    trace_close(t->trace);
    free(t->selected);
    t->trace = NULL;
    t->selected = NULL;
}

// Threads take jobs in order, so the fewer jobs a trace has, the more traces are open at once.
static uint64_t bytes_to_keep(const sweep_plan *plan, const shared_trace *t) {
    size_t open_traces = (size_t)omp_get_num_threads() / t->jobs_left + 1;
    return t->jobs_left > 1 ? plan->model.max_memory / KEPT_FRAMES_DIVISOR / open_traces : 0;
}

static bool hold_trace(const sweep_plan *plan, shared_trace *t, const char *path) {
    ws_error error;
    omp_set_lock(&t->lock);
    if (!t->trace && !t->failure &&
        !((t->trace = input_open(path, &plan->input, &error)) &&
          (t->selected = selection_resolve(&plan->selection, t->trace, &error)) &&
          frames_keep(t->trace, bytes_to_keep(plan, t), &error)))
        t->failure = text_copy(error.message);
    omp_unset_lock(&t->lock);
    return !t->failure;
}

static void release_trace(shared_trace *t) {
    omp_set_lock(&t->lock);
    // A pipe cannot be opened again for a second try.
    if (--t->jobs_left == 0 && t->stamp)
        close_trace(t);
    omp_unset_lock(&t->lock);
}

static bool replay_one(const sweep_plan *plan, const sweep_job *job, const shared_trace *t,
                       results *found, ws_error *error) {
    const model_options *m = &job->model;
    gpu g;
    // The model's own note would repeat the settings, which are columns here.
    if (!model_gpu(m, t->trace, &g, NULL, error))
        return false;
    results_note(found, "GPU: %s (%s).", g.name.text, g.checked.text);
    scenario s = {.setup = model_setup(m, t->trace, &g, t->selected)};
    s.setup.max_memory /= (uint64_t)omp_get_num_threads();
    replay_describe(&s.setup, found);
    if (plan->pairs.count == 1)
        return analyze(&s, plan->pairs.items, plan->by, found, error);
    return compare(&s, 1, plan->pairs.items, plan->pairs.count, plan->by, found, error);
}

// A part that cannot be saved costs only the time to do its job again.
static void save_part(const runner *r, size_t number) {
    char *path = part_of(r, number);
    ws_error error;
#pragma omp critical(hdf5)
    if (path && !results_save(r->outcomes[number].found, path, &error))
        text_print(stderr, "warpsight: %s\n", error.message);
    free(path);
}

static void run_job(runner *r, size_t number) {
    sweep_job job = sweep_job_at(r->plan, number);
    shared_trace *t = trace_of(r, number);
    job_outcome *outcome = &r->outcomes[number];
    free(outcome->failure);
    *outcome = (job_outcome){results_new("sweep"), NULL};
    ws_error error;
    if (hold_trace(r->plan, t, job.path) && replay_one(r->plan, &job, t, outcome->found, &error)) {
        save_part(r, number);
    } else {
        results_free(outcome->found);
        *outcome = (job_outcome){NULL, text_copy(t->failure ? t->failure : error.message)};
    }
    release_trace(t);
    sweep_job_free(&job);
    progress_add(&r->bar, 1);
}

static bool is_finished(runner *r, size_t number) {
    job_outcome *outcome = &r->outcomes[number];
    char *path = outcome->found ? NULL : part_of(r, number);
    ws_error not_there;
    if (path)
        outcome->found = results_load(path, &not_there);
    free(path);
    return outcome->found;
}

// Jobs are dealt round the ranks, but only rank 0 has the standard input.
static bool is_dealt_to(const runner *r, size_t number, cluster place) {
    return (trace_of(r, number)->stamp ? number % place.ranks : 0) == place.rank;
}

// With too few jobs to go round, they take turns and each uses all the threads.
static void run_share(runner *r, cluster place, bool side_by_side) {
    VECTOR(size_t) pending = {0};
    for (size_t number = 0; number < r->plan->jobs; number++)
        if (is_dealt_to(r, number, place) && !is_finished(r, number)) {
            VECTOR_PUSH(pending, number);
            trace_of(r, number)->jobs_left++;
        }
    progress_start(&r->bar, "Sweeping", pending.count);
    if (side_by_side && pending.count >= (size_t)omp_get_max_threads()) {
#pragma omp parallel for schedule(dynamic)
        for (size_t i = 0; i < pending.count; i++)
            run_job(r, pending.items[i]);
    } else {
        for (size_t i = 0; i < pending.count; i++)
            run_job(r, pending.items[i]);
    }
    progress_finish(&r->bar);
    free(pending.items);
}

void sweep_run(const sweep_plan *plan, cluster place, const char *parts, job_outcome *outcomes) {
    runner r = {.plan = plan,
                .parts = parts,
                .outcomes = outcomes,
                .traces = NEW(shared_trace, plan->paths.count)};
    for (size_t i = 0; i < plan->paths.count; i++) {
        omp_init_lock(&r.traces[i].lock);
        r.traces[i].stamp = trace_stamp(plan->paths.items[i]);
    }
    memory_use_huge_pages();
    // The next job takes over this one's pages: fresh ones cost a tenth of a small replay.
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    run_share(&r, place, true);
    cluster_leave();
    // This collects the other ranks' parts. What failed is tried once more, with all the memory.
    if (place.rank == 0)
        run_share(&r, (cluster){0, 1}, false);
    for (size_t i = 0; i < plan->paths.count; i++) {
        close_trace(&r.traces[i]);
        omp_destroy_lock(&r.traces[i].lock);
        free(r.traces[i].failure);
    }
    free(r.traces);
}
