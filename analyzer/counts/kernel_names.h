// Kernels with one name count as one, even if the trace numbers them apart.
#pragma once

#include "base/hash.h"
#include "traces/trace.h"

// Start with all zeros.
typedef struct {
    VECTOR(char *) names;     // demangled, in the order in which they were first asked for
    VECTOR(size_t) by_number; // places in `names`, from 1; 0 until the kernel is asked for
    text_map *by_name;        // likewise
} kernel_names;

// The place in `names` of this launch's kernel.
size_t kernel_name_place(kernel_names *k, const trace *t, size_t launch);
const char *kernel_name_of(kernel_names *k, const trace *t, size_t launch);
void kernel_names_free(kernel_names *k);
