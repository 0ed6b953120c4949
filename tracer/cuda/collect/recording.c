#include "tracer/cuda/collect/recording.h"

#include "base/number.h"
#include "base/output_file.h"
#include "base/text.h"
#include "tracer/cuda/collect/source.h"
#include "traces/wst/writer.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRODUCER "warpsight capture " WS_VERSION
// With a quarter of the usual stage, regular kernels are captured 40% faster, into 5% more bytes.
enum { ZSTD_LEVEL = 1, STAGE_SHIFT = 2 };

bool recording_open(recording *r, const char *path, uint64_t max_bytes, ws_error *error) {
    *r = (recording){.max_bytes = max_bytes, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (!output_file_check(path, NULL, error))
        return false;
    if (exists && !S_ISREG(earlier.st_mode))
        return FAIL(error, "cannot write %s: a capture needs a regular file", path);
    r->target = exists ? realpath(path, NULL) : text_copy(path);
    r->path = text_format("%s%s", r->target, exists ? ".partial" : "");
    r->writer = ws_writer_open(r->path, PRODUCER, ZSTD_LEVEL, error);
    if (!r->writer)
        return false;
    r->writer->stage_shift = STAGE_SHIFT;
    if (exists)
        chmod(r->path, earlier.st_mode & 0777);
    return true;
}

// Copies the trace without the frames of the launches that the size limit cut off.
static bool compact(const recording *r, ws_error *error) {
    trace *t = trace_open(r->path, error);
    output_file *file = t ? output_file_open(r->path, NULL, error) : NULL;
    ws_writer *copy =
        file ? ws_writer_open(output_file_path(file), PRODUCER, ZSTD_LEVEL, error) : NULL;
    bool ok = copy && trace_copy(copy, t, NULL, error);
    ok = copy && ws_writer_close(copy, error) && ok;
    trace_close(t);
    return file && output_file_finish(file, ok, error);
}

bool recording_close(recording *r, ws_error *error) {
    if (r->full)
        recording_note(r,
                       "The capture stopped at its size limit of %s: later launches are missing.",
                       number_bytes(r->max_bytes).text);
    bool ok = ws_writer_close(r->writer, error);
    if (!r->launches) {
        unlink(r->path);
        return ok;
    }
    if (ok && (!r->full || compact(r, error)))
        return rename(r->path, r->target) == 0 ||
               FAIL(error, "cannot rename %s to %s: %s", r->path, r->target, strerror(errno));
    ws_error cause = *error;
    return FAIL(error, "%s; `warpsight check --recover %s -o OUT.wst` saves the finished launches",
                cause.message, r->path);
}

void recording_free(recording *r) {
    text_list_free(&r->notes);
    text_list_free(&r->source_files);
    free(r->target);
    free(r->path);
    free(r->gpu);
}

bool recording_stopped(recording *r) {
    if (r->max_bytes && ws_writer_bytes(r->writer) > r->max_bytes)
        r->full = true;
    return r->full || r->failed;
}

uint32_t recording_add_context(recording *r, const ws_device *device, const char *label) {
    pthread_mutex_lock(&r->lock);
    uint32_t number = (uint32_t)r->contexts++;
    if (!r->gpu) {
        r->gpu = text_copy(device->name);
        ws_write_device(r->writer, device);
    }
    pthread_mutex_unlock(&r->lock);
    if (strcmp(r->gpu, device->name) != 0)
        recording_note(r, "The program also used a different GPU, %s, but the trace describes %s.",
                       device->name, r->gpu);
    ws_write_context(r->writer, number, label);
    return number;
}

void recording_end_launch(recording *r, ws_open_launch *launch) {
    ws_error error; // closing the writer reports it again
    if (recording_stopped(r))
        ws_launch_discard(launch);
    else if (ws_launch_end(launch, &error))
        r->launches++;
    else
        r->failed = true;
}

static bool add_if_new(recording *r, text_list *list, const char *text) {
    pthread_mutex_lock(&r->lock);
    bool is_new = !text_list_holds(list, text);
    if (is_new)
        VECTOR_PUSH(*list, text_copy(text));
    pthread_mutex_unlock(&r->lock);
    return is_new;
}

void recording_note(recording *r, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *note = text_format_utf8(format, arguments);
    va_end(arguments);
    if (add_if_new(r, &r->notes, note))
        ws_write_note(r->writer, WS_WHOLE_TRACE, note);
    free(note);
}

void recording_add_source(recording *r, const char *file) {
    char *text = add_if_new(r, &r->source_files, file) ? source_text(file) : NULL;
    if (text)
        ws_write_source(r->writer, file, text);
    free(text);
}
