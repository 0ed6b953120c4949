// The trace that a capture is writing, shared by all of the program's processes and contexts.
// Any thread may use it.
#pragma once

#include "base/text.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    ws_writer *writer;
    uint64_t max_bytes;
    _Atomic uint64_t launches, contexts;
    atomic_bool full, failed;

    pthread_mutex_t lock; // guards all below
    char *target, *path;  // where the trace is to end up, and where it is being written
    char *gpu;
    text_list notes, source_files;
} recording;

// An earlier file at `path` stays until the new one is finished; that grows as PATH.partial.
bool recording_open(recording *r, const char *path, uint64_t max_bytes, ws_error *error);
// Leaves no file if there was no launch. After a failure, what was written stays for recovery.
bool recording_close(recording *r, ws_error *error);
void recording_free(recording *r);

// Whether the size limit or a failed write has ended the capture.
bool recording_stopped(recording *r);

// Returns the context's number.
uint32_t recording_add_context(recording *r, const ws_device *device, const char *label);
// Ends a launch whose streams are closed, or leaves it out if it does not fit.
void recording_end_launch(recording *r, ws_open_launch *launch);
// A caveat about the whole trace. Repeats are dropped.
void recording_note(recording *r, const char *format, ...) PRINTF_LIKE(2);
// Stores a source file's text, if it can be read and is not there yet.
void recording_add_source(recording *r, const char *file);
