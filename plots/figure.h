// A kind of figure is drawn from one table, and describes itself in a file under plots/figures/.
#pragma once

#include "base/registry.h"
#include "plots/charts/canvas.h"
#include "plots/labels.h"

#include <inttypes.h>

typedef struct {
    const char *name;  // of its file
    const char *table; // NULL for the sums by kernel, from whichever table has them
    bool per_launch;   // it is given one launch's rows at a time
    // False if the rows hold nothing to show.
    bool (*draw)(canvas *c, const table *rows);
} figure_kind;

typedef struct {
    const figure_kind *kind;
    uint64_t launch; // 0 for a figure of the whole run
    canvas canvas;
    image picture;
} figure;

typedef struct {
    view *view;
    bool untitled;
    VECTOR(figure *) figures;
} gallery;

// Each adds the figures that the results have the tables for.
void gallery_add_run(gallery *g);
void gallery_add_launch(gallery *g, uint64_t launch);
// Those of the busiest launch of each of the first so many kernels.
void gallery_add_kernels(gallery *g, size_t count);

// Runs gnuplot for every figure, on all cores.
bool gallery_render(gallery *g, image_format format, ws_error *error);
void gallery_free(gallery *g);
