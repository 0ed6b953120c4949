#include "analyzer/what_ifs/apply.h"

#include "analyzer/divergence/walk.h"
#include "analyzer/what_ifs/effects.h"
#include "analyzer/what_ifs/what_if.h"
#include "base/progress.h"
#include "base/scratch_file.h"

#include <omp.h>
#include <stdarg.h>

enum { FASTEST_LEVEL = 1 }; // of zstd: the file is read once

DECLARE_REGISTRY(what_ifs);

module_list what_if_list(void) {
    return MODULE_LIST("what-if", what_ifs);
}

typedef struct {
    ws_stream *stream;
    describer *describer;
    access_counts written;
} writer_thread;

typedef struct rewrite_output {
    const replay_setup *setup;
    const what_if_request *request;
    const what_if *module;
    size_t end; // of the launches that will be replayed
    launch_profile profile;
    void *plan;
    ws_open_launch *launch;
    writer_thread *threads;
    kernel_names kernels;
    VECTOR(what_if_effect) effects;
    what_if_effect *effect; // NULL unless this launch is reported
    progress bar;
} rewrite_output;

void rewrite_tell(rewrite *job, const char *format, ...) {
    what_if_effect *effect = job->output->effect;
    if (!effect)
        return;
    char change[sizeof effect->changes];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(change, sizeof change, format, arguments);
    va_end(arguments);
    size_t used = strlen(effect->changes);
    if (strstr(effect->changes, change) || strstr(effect->changes, "; ..."))
        return;
    bool fits = !used || used + strlen(change) + strlen("; ; ...") < sizeof change;
    snprintf(effect->changes + used, sizeof change - used, "%s%s", used ? "; " : "",
             fits ? change : "...");
}

void rewrite_put(rewrite *job, int thread, const ws_warp *warp, const record *r) {
    rewrite_output *out = job->output;
    writer_thread *w = &out->threads[thread];
    if (UNLIKELY(!w->stream)) {
        w->stream = ws_stream_open(out->launch);
        w->describer = w->describer ? w->describer : describer_new(out->setup->gpu);
    }
    stream_write_packed(w->stream, warp, r);
    const ws_site *site = &job->profile->sites[r->site];
    if (out->effect && site_is_counted(site))
        access_counts_add(&w->written, &describe(w->describer, r, site)->counts);
}

void rewrite_put_full(rewrite *job, int thread, const ws_warp *warp, const ws_record *r) {
    record_buffer buffer;
    record_pack(r, job->info.flags & WS_LAUNCH_TIMED, &buffer.packed);
    rewrite_put(job, thread, warp, &buffer.packed);
}

static void move_record(rewrite *job, int thread, const ws_warp *warp, const record *r) {
    if (!job->moved[r->site]) {
        rewrite_put(job, thread, warp, r);
        return;
    }
    ws_record full;
    record_unpack(r, &full);
    job->output->module->move(job, job->output->plan, r, &full);
    rewrite_put_full(job, thread, warp, &full);
}

static void move_block(void *job, block_walk *walk) {
    for (uint32_t warp = 0; warp < walk->warps; warp++)
        FOR_EACH_RUN (run, walk, warp)
            FOR_EACH_RECORD (r, run)
                move_record(job, walk->thread, &run->warp, r);
}

static bool write_changed(rewrite *job, ws_writer *writer, access_counts *written,
                          ws_error *error) {
    rewrite_output *out = job->output;
    const launch_profile *p = job->profile;
    out->launch = ws_launch_begin(writer, &job->info);
    bool ok = out->module->write ? out->module->write(job, out->plan, error)
                                 : launch_walk(p->trace, p->launch, true, move_block, job, error);
    for (writer_thread *w = out->threads; w < out->threads + omp_get_max_threads(); w++) {
        if (w->stream)
            ws_stream_close(w->stream);
        access_counts_add(written, &w->written);
        *w = (writer_thread){.describer = w->describer};
    }
    if (!ok)
        ws_launch_discard(out->launch);
    return ok && ws_launch_end(out->launch, error);
}

static what_if_effect *effect_of(rewrite_output *out, size_t launch) {
    if (!out->request->results || !out->setup->selected[launch])
        return NULL;
    size_t kernel = kernel_name_place(&out->kernels, out->setup->trace, launch);
    if (kernel == out->effects.count)
        VECTOR_PUSH(out->effects, (what_if_effect){0});
    return &out->effects.items[kernel];
}

static bool plan_and_write(rewrite_output *out, ws_writer *writer, size_t launch,
                           const bool *allowed, ws_error *error) {
    launch_profile *p = &out->profile;
    profile_begin(p, launch);
    if (!profile_read(p, error) || (out->module->needs_loops && !profile_loops(p, error)))
        return false;
    rewrite job = {p,        out->request->what_if->values, allowed,
                   *p->info, NEW(bool, p->site_count),      .output = out};
    out->effect = effect_of(out, launch);
    if (out->effect && out->module->needs_loops && p->info->flags & WS_LAUNCH_NO_PCS)
        results_note(out->request->results, "The trace has no PCs, so its loops cannot be found.");
    out->plan = out->module->plan(&job);
    access_counts before = {0}, after = {0};
    bool ok = out->plan ? write_changed(&job, writer, &after, error)
                        : launch_copy(writer, p->trace, launch, error);
    if (out->effect) {
        for (size_t i = 0; i < p->ran.count; i++)
            if (site_is_counted(p->ran.items[i].site))
                access_counts_add(&before, &p->ran.items[i].totals.counts);
        access_counts_add(&out->effect->before, &before);
        access_counts_add(&out->effect->after, out->plan ? &after : &before);
        out->effect->iterations += job.iterations;
        out->effect->new_iterations += job.new_iterations;
    }
    free(out->plan);
    free(job.moved);
    return ok;
}

static bool write_launch(void *context, ws_writer *writer, const trace *t, size_t launch,
                         ws_error *error) {
    rewrite_output *out = context;
    const what_if_request *request = out->request;
    size_t sites = t->launches.items[launch].sites;
    bool *allowed = memset(NEW(bool, sites), !request->narrow, sites);
    bool replayed = out->setup->selected[launch] || (!out->setup->cold && launch < out->end);
    bool ok = replayed && (!request->narrow || request->narrow(request->context, launch, allowed))
                  ? plan_and_write(out, writer, launch, allowed, error)
                  : launch_copy(writer, t, launch, error);
    free(allowed);
    progress_add(&out->bar, t->launches.items[launch].records);
    return ok;
}

static bool write_trace(rewrite_output *out, const char *path, ws_error *error) {
    const trace *t = out->setup->trace;
    ws_writer *writer = ws_writer_open(path, t->producer, FASTEST_LEVEL, error);
    if (!writer)
        return false;
    uint64_t records = 0;
    for (size_t launch = 0; launch < t->launches.count; launch++) {
        records += t->launches.items[launch].records;
        out->end = out->setup->selected[launch] ? launch + 1 : out->end;
    }
    progress_start(&out->bar, "Rewriting", records);
    bool ok = trace_rewrite(writer, t, write_launch, out, error);
    progress_finish(&out->bar);
    return ws_writer_close(writer, ok ? error : &(ws_error){0}) && ok;
}

static void free_output(rewrite_output *out) {
    for (int t = 0; t < omp_get_max_threads(); t++)
        if (out->threads[t].describer)
            describer_free(out->threads[t].describer);
    free(out->threads);
    free(out->effects.items);
    kernel_names_free(&out->kernels);
    profile_free(&out->profile);
}

trace *what_if_apply(const replay_setup *setup, const what_if_request *request, ws_error *error) {
    rewrite_output out = {setup, request, request->what_if->module,
                          .profile = profile_of(setup->trace, setup->gpu, request->arrays),
                          .threads = NEW(writer_thread, (size_t)omp_get_max_threads())};
    char *path = scratch_file_create(error);
    trace *changed = path && write_trace(&out, path, error) ? trace_open(path, error) : NULL;
    if (changed && request->results) {
        results_note(request->results, "%s: %s", out.module->description.name,
                     out.module->assumptions);
        effects_report(request->what_if->text, &out.kernels, out.effects.items, request->results);
    }
    if (!changed)
        error_prefix(error, "--what-if %s", request->what_if->text);
    scratch_file_remove(path);
    free_output(&out);
    return changed;
}
