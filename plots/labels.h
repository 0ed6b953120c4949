// Rows and numbers in words. The texts belong to the view.
#pragma once

#include "plots/query.h"

// The row's cells in `names`, as "lru, reverse".
const char *row_label(view *v, const table *t, size_t row, const char *const *names);
// These give a dash for NaN.
const char *bytes_text(view *v, double bytes);
const char *percent_text(view *v, double ratio);
// A count and its noun, as "1 launch" or "1,200 launches".
const char *counted(view *v, uint64_t count, const char *one, const char *many);
// A sentence that says how many were left out; "" if none was.
const char *first_of(view *v, size_t shown, size_t all, const char *things);
// Such as "spmv.cu:12"; without a line the PC, and without either "".
const char *place_text(view *v, const table *t, size_t row);
