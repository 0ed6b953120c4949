// A list of horizontal bars, each named at its left and made of stacked parts.
#pragma once

#include "plots/charts/axis.h"

enum { MOST_PARTS = 6 };

typedef struct {
    const char *group; // starts a group under this heading, unless NULL
    const char *name;
    const char *remark; // at the right edge
    double parts[MOST_PARTS];
} bar;

typedef struct {
    axis x;
    const legend_entry *parts; // a single part has no legend
    size_t part_count;
    bool shares;                // scale every bar to 100%
    const char *remark_heading; // or NULL
    VECTOR(bar) bars;
} bar_chart;

// Frees the bars.
void bar_chart_draw(canvas *c, bar_chart *chart);
