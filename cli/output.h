// The options of every command that makes tables: --format, --table and -o.
#pragma once

#include "base/results.h"

#include <argp.h>

typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_OWN } output_format;

typedef struct {
    // Set before parsing to offer more, such as "dot", as FORMAT_OWN and FORMAT_OWN + 1.
    const char *own_formats[2];
    output_format format;
    const char *table;     // NULL unless one was asked for
    const char *save_path; // likewise
} output_options;

// Its input is a zeroed output_options.
extern const struct argp output_argp;
// Returns `path`. One that is named as another kind of file, or cannot be written, ends the
// process, so that long work is not lost to a typo.
const char *option_hdf5_path(struct argp_state *state, const char *option, const char *path);

// Saves the results if -o asks, and prints them. For an own format it prints only the notes, on
// standard error.
bool output_emit(const output_options *options, const results *r, ws_error *error);
