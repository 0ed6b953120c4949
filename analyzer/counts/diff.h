// Two results against each other, kernel by kernel.
#pragma once

#include "base/results.h"

// Each of `sides` needs a table of counters by kernel, or by anything finer. Adds `diff` and
// `diff_total`, with a row for each metric, and a view of them as text.
bool diff(const results *const sides[2], const char *const names[2], results *r, ws_error *error);

// An empty table, whose numeric columns are the metrics.
table *diff_metrics(void);

// From `a` to `b`, as a share of `a`: infinite if something came of nothing, NaN if one is missing.
static inline double relative_change(double a, double b) {
    return a == b ? 0 : (b - a) / a;
}
