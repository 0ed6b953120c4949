// The report: one HTML file that needs nothing else, made from tables alone.
#pragma once

#include "base/results.h"

enum {
    PAGE_KERNELS_WITH_FIGURES = 6,
    PAGE_SOURCE_CONTEXT = 4, // lines shown above and below one that accesses memory
};

// The caller checks `out` for a failed write.
bool page_write(const results *r, FILE *out, ws_error *error);
