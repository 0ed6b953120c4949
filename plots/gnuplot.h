// Runs gnuplot, with no shell and none of the user's start-up files. Any thread may call these.
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    char *bytes; // followed by a zero
    size_t size;
} image;

// Fails, saying how to install it, if there is no gnuplot to run.
bool gnuplot_check(ws_error *error);
// Gives what the script writes to standard output. Free `bytes`, even after a failure.
bool gnuplot_run(const char *script, image *output, ws_error *error);
