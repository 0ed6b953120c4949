// The options of every command that reads a trace. Their inputs start as zeroed structs.
#pragma once

#include "base/results.h"
#include "traces/input.h"
#include "traces/selection.h"

#include <argp.h>

// For input_open(options.path, &options.settings, error).
typedef struct {
    const char *path;
    input_settings settings;
} input_options;

// Exactly one INPUT, and all of input_settings_argp. Its input is an input_options.
extern const struct argp input_argp;
// --input-format, --skip-missing and threads_argp, for a command that gathers several inputs
// itself. Its input is an input_settings.
extern const struct argp input_settings_argp;
// --threads, which takes effect at once. It has no input.
extern const struct argp threads_argp;
// --kernel and --launch. Its input is a selection, for selection_resolve.
extern const struct argp selection_argp;
// The value of --kernel or else --launch. A bad or a second one ends the process.
void take_selection(struct argp_state *state, selection *wanted, bool is_kernel, const char *text);
// Adds the selection to the settings of `r`.
void describe_selection(const selection *wanted, results *r);
