// Records as an HDF5 file, in the layout of docs/results.md, written in bounded memory.
// For one thread at a time.
#pragma once

#include "traces/trace.h"

typedef struct record_export record_export;

// `t` must outlive the export.
record_export *record_export_open(const char *path, const trace *t, ws_error *error);
// `launch` is a position in t->launches, from 0.
bool record_export_add(record_export *export, size_t launch, const ws_warp *warp, const record *r,
                       ws_error *error);
// Commits the file if `ok`, and discards it otherwise; then frees the export. True if committed.
bool record_export_finish(record_export *export, bool ok, ws_error *error);
