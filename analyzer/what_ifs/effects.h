// What a what-if did to each kernel's records, before any cache.
#pragma once

#include "analyzer/counts/kernel_names.h"
#include "analyzer/divergence/access.h"

typedef struct {
    access_counts before, after;
    uint64_t iterations, new_iterations;
    char changes[200];
} what_if_effect;

// Adds rows to the table `what_ifs`, from an effect for each of the kernels.
void effects_report(const char *what_if, const kernel_names *kernels, const what_if_effect *effects,
                    results *r);
