// Output that appears whole or not at all. It is written to a temporary file beside the target and
// renamed on commit, so a failure, exit() or a fatal signal leaves an earlier file as it was.
// A device or a pipe, such as /dev/null, is not replaced: it gets a copy on commit.
//
//     output_file *file = output_file_open(path, input, error);
//     ... write to output_file_stream(file), or let a library write to output_file_path(file) ...
//     return output_file_finish(file, ok, error);
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct output_file output_file;

// Fails if `path` cannot be written, or is the same file as `input`, which may be NULL.
output_file *output_file_open(const char *path, const char *input, ws_error *error);
// The same checks alone: for before long work, or for each of several inputs.
bool output_file_check(const char *path, const char *input, ws_error *error);

// An empty file that can seek. A library must have closed it by the end.
const char *output_file_path(const output_file *file);
// Not to be closed. Failed writes are noticed at the end.
FILE *output_file_stream(const output_file *file);

// Commits the file if `ok`, and discards it otherwise; then frees it. True if it was committed.
// An error that names the temporary file is made to name the target.
bool output_file_finish(output_file *file, bool ok, ws_error *error);
