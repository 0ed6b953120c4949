// Axes whose ticks are chosen and worded here, so that all figures write numbers alike.
#pragma once

#include "base/number.h"
#include "plots/charts/canvas.h"

typedef enum {
    AXIS_COUNT,   // from 0
    AXIS_PERCENT, // from 0; the values are ratios
    AXIS_NUMBER,  // from the least value
    AXIS_LOG_COUNT,
    AXIS_LOG_BYTES,
    AXIS_NAMES, // the values are positions in `names`
} axis_kind;

typedef struct {
    const char *title; // with the unit
    axis_kind kind;
    VECTOR(const char *) names;
    double least, most; // of the values
    bool seen;          // whether there has been one
} axis;

enum { AXIS_LEFT = 68 }; // where a panel with a y axis starts

void axis_include(axis *a, double value);
// Sets the range and ticks of gnuplot's axis `name`. `padding` is in the units of the values.
void axis_set(canvas *c, const axis *a, const char *name, double pixels, double padding);
// The same, with the title. The x axis moves the canvas on, to below itself.
void axis_draw_x(canvas *c, const axis *a, frame place, double padding);
void axis_draw_y(canvas *c, const axis *a, frame place, double padding);
// Such as 950, 12.5k or 3M.
number_text compact_number(double value);
