// What the commands that handle a whole trace say about it.
#pragma once

#include "traces/trace.h"

#include <stdio.h>

uint64_t trace_records(const trace *t);
// "<verdict> <name>: 2 launches, 1,024 records, 3 KiB", and then the notes.
void print_trace_size(FILE *out, const char *verdict, const char *name, const trace *t);
void print_trace_notes(FILE *out, const trace *t);
