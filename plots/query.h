// Selecting and summing rows. What these give belongs to the view.
#pragma once

#include "plots/view.h"

// A list of column names.
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool has_column(const table *t, const char *name) {
    return table_column(t, name) != NO_COLUMN;
}

static inline bool has_counters(const table *t) {
    return has_column(t, "l1_load_misses") && table_rows(t);
}

// The first row that has this value, or NO_ROW.
size_t find_text(const table *t, const char *name, const char *text);
size_t find_count(const table *t, const char *name, uint64_t count);

table *where_text(view *v, const table *t, const char *name, const char *text);
table *where_count(view *v, const table *t, const char *name, uint64_t count);
// The rows that agree with `row` in all of `keys`.
table *where_like(view *v, const table *t, const char *const *keys, size_t row);

// A row for each combination of `keys`, in order of first appearance. Counts are summed. Any other
// cell is kept where the rows agree and blank where they differ. A column "rows" counts them.
table *sum_by(view *v, const table *t, const char *const *keys);
table *sum_all(view *v, const table *t); // one row, unless `t` has none
double column_sum(const table *t, const char *name);
double column_max(const table *t, const char *name);
double row_sum(const table *t, size_t row, const char *const *names);

// From the counters, which unlike rates can be summed. NaN where there were no accesses.
double l1_miss_rate(const table *t, size_t row);
double l2_hit_rate(const table *t, size_t row);

// Those of `names` whose cells are not all alike, or else the first.
const char *const *varying_columns(view *v, const table *t, const char *const *names);

// What a row of a comparison may differ in.
#define CONFIGURATION NAMES("policy", "l2_policy", "schedule", "what_if", "gpu")
