// Results as an HDF5 file, in the layout of docs/results.md. For one thread at a time.
#pragma once

#include "base/results.h"

// Leaves out text-only tables and totals. An earlier file survives a failure.
bool results_save(const results *r, const char *path, ws_error *error);
results *results_load(const char *path, ws_error *error);

// Whether `path` is a file that starts as HDF5 does. It never reads from a pipe.
bool is_saved_results(const char *path);
