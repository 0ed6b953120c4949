// How kernels, instructions and arrays are named to people.
#pragma once

#include "analyzer/footprint/arrays.h"
#include "base/hash.h"

// Kernels with one name count as one, even if the trace numbers them apart. Start with all zeros.
typedef struct {
    VECTOR(char *) names; // demangled, in the order in which they were first asked for
    number_map *by_number;
    text_map *by_name;
} kernel_names;

// The place in `names` of this launch's kernel.
size_t kernel_name_place(kernel_names *k, const trace *t, size_t launch);
void kernel_names_free(kernel_names *k);

typedef struct {
    char text[160];
} short_text;

// "spmv.cu:12", or else the PC.
short_text site_place(const ws_site *site, const ws_launch *launch);
// "load", "store" or "atomic".
const char *site_verb(const ws_site *site);

static inline uint64_t site_pc(const ws_site *site, const ws_launch *launch) {
    return launch->flags & WS_LAUNCH_NO_PCS ? UINT64_MAX : site->pc;
}
