#include "plots/charts/heat.h"

void heat_key(canvas *c, const axis *scale, frame place) {
    canvas_print(c,
                 "set colorbox vertical user origin screen X(%.1f), Y(%.1f) "
                 "size screen X(%.1f), 1 - Y(%.1f) noborder\n",
                 place.left, place.bottom, place.right - place.left, place.bottom - place.top);
    axis_set(c, scale, "cb", place.bottom - place.top, 0);
    canvas_print(c, "set cbtics scale 0 offset -0.5, 0\n");
    canvas_text(c, place.right + 46, (place.top + place.bottom) / 2,
                (text_style){.anchor = TEXT_CENTER, .upright = true}, scale->title);
}

void heat_plot(canvas *c, const heat_grid *grid) {
    int data = canvas_begin_data(c, "cells, from the bottom row up");
    for (size_t i = 0; i < grid->rows * grid->columns; i++) {
        canvas_print(c, grid->cells[i] > 0 ? "%.6g" : "NaN", grid->cells[i]);
        canvas_print(c, (i + 1) % grid->columns ? " " : "\n");
    }
    canvas_end_data(c);
    canvas_print(c,
                 "set palette defined (0 \"#fbeec1\", 1 \"#8fc7d9\", 2 \"%s\", 3 \"%s\", "
                 "4 \"#0b1430\") maxcolors 32\n"
                 "set logscale cb; set border 15 lc rgb \"#b9c0cc\"\n"
                 "plot $d%d matrix using (%.9g + $1 * %.9g):(%.9g + $2 * %.9g):3 with image\n"
                 "unset colorbox",
                 BLUE, NAVY, data, grid->x, grid->width, grid->y, grid->height);
    canvas_end_panel(c);
}
