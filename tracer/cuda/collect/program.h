// Runs the program that is to be traced, with the tracer preloaded.
#pragma once

#include "base/error.h"

typedef struct {
    char *library, *nvdisasm;
} tracer_files;

// Looks beside this executable, where `make` and `make install` put them. Free both when done.
bool tracer_find(tracer_files *files, ws_error *error);

// Waits for the program, to which signals are passed on meanwhile. `status` is as a shell gives it.
bool program_run(char **argv, const char *library, const char *collector_address, int *status,
                 ws_error *error);
