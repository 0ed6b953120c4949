// The pieces that the page is made of.
#pragma once

#include "plots/figure.h"

// The costliest kernels get a section each, as do those with one of the first findings.
enum { KERNELS_WITH_SECTIONS = 30, MOST_FINDINGS = 30 };
enum { MOST_ROWS = 400 }; // of any table

typedef struct {
    FILE *out;
    view *view;
    gallery gallery;
    const table *findings;
} page;

// Every %s is escaped, for text and for quoted attributes.
void html(page *p, const char *format, ...) PRINTF_LIKE(2);
// Those of these figures that there are, of `kernel` or for NULL of the run. `heading` may be NULL.
void html_figures(page *p, const char *heading, const char *const *names, const char *kernel);
// Its short name, linked to its section if it has one.
void html_kernel(page *p, const char *kernel);

// What a row has beyond its cells. The texts may be NULL.
typedef struct {
    const char *id;
    const char *callout; // shown below its last cell
    bool after_gap;      // rows are left out above it
} row_extras;

// `class` is for the style sheet. `extras` has an entry for each row, or is NULL.
// Ratios get a bar, and reals in "bytes" a binary prefix.
void html_table(page *p, const table *t, const char *class, const row_extras *extras);

// ---- Sections ----

void write_summary(page *p);
void write_traffic(page *p, const table *counters, size_t row);
// The annotated source of the kernel in this row of the view's kernels, and its PCs.
void write_source(page *p, size_t kernel);
// `kernel` is "" for launches whose kernel is unknown.
void write_launch_figures(page *p, const char *kernel);
void write_kernel(page *p, size_t kernel);
// The anchor of a finding's line or PC, or else of its kernel; NULL if the page has neither.
const char *finding_anchor(page *p, size_t finding);
bool kernel_has_section(const page *p, size_t kernel);
const char *source_line(view *v, const char *file, uint64_t line); // NULL if it is unknown
