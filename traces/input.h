// Any input as a trace: a .wst file, or a foreign trace that is a file, a folder or "-" for
// standard input, and may be compressed or in a tar file. The format is recognised by content.
#pragma once

#include "traces/trace.h"

// All zeros are the defaults.
typedef struct {
    const char *format; // a reader's name, to use in place of recognition
    bool skip_missing;  // go on without the files that a list names and that are not there
    const char *output; // a file that is to be replaced, and so must be no part of the input
} input_settings;

// Anything but a plain .wst file is first converted to a temporary one. `settings` may be NULL.
trace *input_open(const char *path, const input_settings *settings, ws_error *error);
// Writes the input to `output` as .wst, at zstd's `level`, 0 for the default, and opens that.
// A failure leaves part of a file there.
trace *input_import(const char *path, const input_settings *settings, const char *output, int level,
                    ws_error *error);
// The same as trace_salvage, for a .wst file that may be compressed or piped in.
trace *input_salvage(const char *path, const input_settings *settings, ws_error *error);

// The foreign formats.
size_t input_format_count(void);
const char *input_format_name(size_t index);
const char *input_format_summary(size_t index);
