// What any result says of its trace, whatever the model.
#pragma once

#include "base/results.h"
#include "traces/trace.h"

enum { NOTED_NAME_WIDTH = 60 };

// Its name, and its notes on the `selected` launches, or on all if that is NULL.
void trace_describe(const trace *t, const bool *selected, results *r);
