// The source text that a trace carries, as a table, so that a report needs no trace.
#pragma once

#include "base/results.h"
#include "traces/trace.h"

// Adds `source`: the lines within `context` of a memory instruction of a selected launch's kernel.
// The rest of each file stays out, since results are sent to other people.
void source_table_add(const trace *t, const bool *selected, uint32_t context, results *r);
