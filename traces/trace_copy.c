// Copying a trace into a writer: whole, to compact or recover it, or all but its records.
#include "traces/wst/writer.h"

static void copy_descriptions(ws_writer *w, const trace *t) {
    if (t->device.name || t->device.preset || t->device.sms || t->device.sm_version)
        ws_write_device(w, &t->device);
    for (size_t i = 0; i < t->notes.count; i++)
        ws_write_note(w, WS_WHOLE_TRACE, t->notes.items[i]);
    for (size_t i = 0; i < t->contexts.count; i++)
        ws_write_context(w, t->contexts.items[i].number, t->contexts.items[i].label);
    for (size_t i = 0; i < t->sources.count; i++)
        ws_write_source(w, t->sources.items[i].file, t->sources.items[i].text);
    for (size_t k = 0; k < t->kernels.count; k++) {
        const trace_kernel *kernel = &t->kernels.items[k];
        uint32_t number = ws_write_kernel(w, kernel->name);
        for (size_t i = 0; i < kernel->sites.count; i++)
            ws_write_site(w, number, &kernel->sites.items[i]);
        for (size_t i = 0; i < kernel->notes.count; i++)
            ws_write_note(w, number, kernel->notes.items[i]);
    }
}

static bool copy_timeline(ws_writer *w, const trace *t, launch_writer *write_launch, void *context,
                          ws_error *error) {
    size_t next_event = 0;
    for (size_t launch = 0; launch <= t->launches.count; launch++) {
        bool past_last = launch == t->launches.count;
        uint64_t until = past_last ? UINT64_MAX : t->launches.items[launch].sequence;
        for (; next_event < t->events.count && t->events.items[next_event].sequence < until;
             next_event++)
            ws_write_event(w, &t->events.items[next_event].info);
        if (!past_last && !write_launch(context, w, t, launch, error))
            return false;
    }
    return true;
}

static bool copy_frames(ws_open_launch *copy, const trace *t, size_t launch, ws_error *error) {
    launch_index index = {0};
    decoded_frame frame = {0};
    bool ok = index_read(t, launch, &index, error);
    for (size_t i = 0; ok && i < index.frames.count; i++) {
        wst_frame stored;
        ok = index_read_frame(t, launch, index.frames.items[i], &stored, &frame, error);
        if (ok)
            launch_add_frame(copy, stored.stored, frame.runs.items, frame.runs.count);
    }
    decoded_frame_free(&frame);
    index_free(&index);
    return ok;
}

static bool copy_launch(void *context, ws_writer *w, const trace *t, size_t launch,
                        ws_error *error) {
    size_t *lost = context;
    const trace_launch *original = &t->launches.items[launch];
    ws_open_launch *copy = ws_launch_begin(w, &original->info);
    ws_error damage;
    if (copy_frames(copy, t, launch, lost ? &damage : error)) {
        launch_add_totals(copy, original->records, original->sites);
        return ws_launch_end(copy, error);
    }
    ws_launch_discard(copy);
    if (lost)
        ++*lost;
    return lost != NULL;
}

bool trace_copy(ws_writer *w, const trace *t, size_t *lost, ws_error *error) {
    return trace_rewrite(w, t, copy_launch, lost, error);
}

bool trace_rewrite(ws_writer *w, const trace *t, launch_writer *write_launch, void *context,
                   ws_error *error) {
    copy_descriptions(w, t);
    return copy_timeline(w, t, write_launch, context, error);
}

bool launch_copy(ws_writer *w, const trace *t, size_t launch, ws_error *error) {
    return copy_launch(NULL, w, t, launch, error);
}
