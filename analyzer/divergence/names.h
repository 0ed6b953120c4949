// How instructions are named to people.
#pragma once

#include "base/table.h"

typedef struct {
    char text[160];
} short_text;

// "spmv.cu:12", or else the PC.
short_text site_place(const ws_site *site, const ws_launch *launch);
// "load", "store" or "atomic".
const char *site_verb(const ws_site *site);

static inline uint64_t site_pc(const ws_site *site, const ws_launch *launch) {
    return launch->flags & WS_LAUNCH_NO_PCS ? BLANK_COUNT : site->pc;
}
