// The report: one HTML file that needs nothing else, made from tables alone.
#pragma once

#include "base/results.h"

enum { PAGE_SOURCE_CONTEXT = 4 }; // lines shown above and below one that accesses memory

// Given the table `launches`, sets the flag of each launch that would get figures, counting from 0.
void page_choose_launches(const results *r, bool *chosen);

// The caller checks `out` for a failed write.
bool page_write(const results *r, FILE *out, ws_error *error);
