// Results as the figures and the page ask about them. The tables and texts that these functions
// give belong to the view, and a table that the results lack reads as an empty one.
#pragma once

#include "base/results.h"

typedef struct {
    const results *results;
    const table *launches;  // a row per launch, with its kernel and whatever counters there are
    table *kernels;         // the same by kernel, with the costliest first
    char **kernel_names;    // short and distinct, by row of `kernels`
    double sector_bytes;    // the unit of the counters up to L1
    double l2_sector_bytes; // and of those of L2 and DRAM
    VECTOR(table *) own_tables;
    VECTOR(void *) own_memory;
} view;

#define NO_ROW SIZE_MAX

view *view_new(const results *r);
void view_free(view *v);

const table *view_table(view *v, const char *name);
table *view_new_table(view *v);
void *view_keep(view *v, void *memory); // to be freed with the view
const char *view_format(view *v, const char *format, ...) PRINTF_LIKE(2);

size_t view_kernel_row(const view *v, const char *kernel);
const char *view_kernel_name(view *v, const char *kernel);      // the short one
uint64_t view_kernel_launches(const view *v, size_t row);       // 0 if unknown
const char *view_launch_kernel(const view *v, uint64_t launch); // "" if unknown
// The launch of `kernel` that has the most going on in `t`; 0 if `t` has none of its launches.
uint64_t view_busiest_launch(view *v, const table *t, const char *kernel);
// A setting that is a size; 0 if there is none.
double view_size_setting(const view *v, const char *key);
