// What the commands that handle a whole trace say about it.
#pragma once

#include "base/results.h"
#include "traces/trace.h"

uint64_t trace_records(const trace *t);
// "<verdict> <name>: 2 launches, 1,024 records, 3 KiB", and then the notes.
void print_trace_size(FILE *out, const char *verdict, const char *name, const trace *t);
void print_trace_notes(FILE *out, const trace *t);
// The notes of the trace, and of the kernels of the `chosen` launches; NULL chooses all.
void results_add_trace_notes(results *r, const trace *t, const bool *chosen);
