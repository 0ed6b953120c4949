// A grid of cells, darker for more, on a logarithmic scale. Empty cells stay blank.
#pragma once

#include "plots/charts/axis.h"

typedef struct {
    size_t columns, rows; // at least 2 of each
    double *cells;        // row by row, from the bottom
    double width, height; // of a cell, in the units of the axes
    double x, y;          // of the middle of the first cell
} heat_grid;

// Draws a key to the shades at `place` with the next grid, for the values that `scale` has seen.
void heat_key(canvas *c, const axis *scale, frame place);
// Plots a panel whose axes are set, and ends it.
void heat_plot(canvas *c, const heat_grid *grid);
