// An open .wst file: its catalog, which is small and held in memory, and the way to its records.
#pragma once

#include "base/text.h"
#include "traces/record.h"

typedef struct {
    char *name; // as recorded: may be mangled
    VECTOR(ws_site) sites;
    text_list notes;
} trace_kernel;

typedef struct {
    ws_launch info;
    uint64_t sequence; // launches and events share one numbering, in program order
    uint64_t records;
    uint32_t sites; // its records use only the kernel's first so many
    uint64_t stored_bytes, checksum;
    uint64_t index_offset, index_bytes;
} trace_launch;

typedef struct {
    ws_event info;
    uint64_t sequence;
} trace_event;

typedef struct {
    char *file, *text;
} trace_source;

typedef struct {
    uint32_t number;
    char *label;
} trace_context;

typedef struct {
    char *name; // for messages: the path, or what the user gave if this is a converted copy
    int descriptor;
    uint64_t file_bytes;
    uint32_t version;
    uint64_t checksum; // of the catalog, and through it of every record
    char *producer;
    ws_device device;
    text_list notes;
    VECTOR(trace_context) contexts;
    VECTOR(trace_kernel) kernels;
    VECTOR(trace_launch) launches; // in program order
    VECTOR(trace_event) events;    // likewise
    VECTOR(trace_source) sources;
    struct frame_cache **kept_frames; // by launch; see frames_keep
    void *catalog;                    // holds all of the text above but `name`
} trace;

enum { TRACE_SIGNATURE_BYTES = 20 };
// Whether a file that starts with these bytes is a .wst file.
bool trace_has_signature(const void *start, size_t bytes);

// Reads the catalog alone. The file may be unlinked afterwards.
trace *trace_open(const char *path, ws_error *error);
// The same for an unfinished or damaged file: gathers what can be found of the catalog. Each of
// its launches may still fail to read.
trace *trace_salvage(const char *path, ws_error *error);
void trace_close(trace *t);

// Checks every byte of the file against its checksums and every record against the catalog.
bool trace_verify(const trace *t, ws_error *error);

// Copies `t`, without recompressing, to a writer that has no kernels yet.
// With `lost`, launches that do not read whole are left out and counted there; without, they fail.
bool trace_copy(ws_writer *writer, const trace *t, size_t *lost, ws_error *error);

// For a tool that rewrites records: copies all of `t` into an empty `writer`, where kernels and
// sites keep their numbers, but leaves each launch to `write_launch`, in program order.
typedef bool launch_writer(void *context, ws_writer *writer, const trace *t, size_t launch,
                           ws_error *error);
bool trace_rewrite(ws_writer *writer, const trace *t, launch_writer *write_launch, void *context,
                   ws_error *error);
// For a launch that such a tool leaves as it is.
bool launch_copy(ws_writer *writer, const trace *t, size_t launch, ws_error *error);

static inline const trace_kernel *trace_kernel_of(const trace *t, size_t launch) {
    return &t->kernels.items[t->launches.items[launch].info.kernel];
}
