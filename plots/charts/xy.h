// Lines or columns over an x axis.
#pragma once

#include "plots/charts/axis.h"

enum { MOST_SERIES = 8 };

typedef struct {
    double x, y;
} point;

typedef struct {
    const char *name;
    VECTOR(point) points;
} series;

typedef enum { XY_LINES, XY_COLUMNS_BESIDE, XY_COLUMNS_OVERLAID } xy_style;

typedef struct {
    xy_style style;
    axis x, y;
    double height;     // of the panel, in pixels; 0 for the usual
    const char *label; // above the panel, or NULL
    bool no_legend;    // as for a panel whose axis or neighbour says enough
    series series[MOST_SERIES];
    size_t series_count;
    struct {
        const char *name;
        double x;
    } marks[2]; // upright lines, where `name` is set
} xy_chart;

// Adds `y` to the point at `x` of the series `name`. Series past the most, and NaNs, are left out.
void xy_add(xy_chart *chart, const char *name, double x, double y);
// Frees the points and the names of the x axis. False, with nothing drawn, if there are no points.
bool xy_draw(canvas *c, xy_chart *chart);
