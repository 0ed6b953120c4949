// Miss rates as the run goes on: from launch to launch, and within one.
#include "plots/charts/xy.h"
#include "plots/figure.h"

enum { MOST_POINTS = 64 };

// Neighbouring rows are pooled where there are too many to tell apart.
static void add_rates(xy_chart *chart, const table *rows, const char *x, size_t pooled) {
    for (size_t first = 0; first < table_rows(rows); first += pooled) {
        double loads = 0, misses = 0, reads = 0, hits = 0;
        for (size_t row = first; row < MIN(first + pooled, table_rows(rows)); row++) {
            loads += table_real(rows, row, "load_sectors");
            misses += table_real(rows, row, "l1_load_misses");
            reads += table_real(rows, row, "l2_read_sectors");
            hits += table_real(rows, row, "l2_read_hits");
        }
        xy_add(chart, "L1 loads", table_real(rows, first, x), misses / loads);
        xy_add(chart, "L2 reads", table_real(rows, first, x), 1 - hits / reads);
    }
}

static bool draw_rates(canvas *c, const table *rows, const char *x, const char *x_title,
                       size_t pooled) {
    xy_chart chart = {.x = {.title = x_title, .kind = AXIS_NUMBER},
                      .y = {.title = "Miss rate (% of sectors)", .kind = AXIS_PERCENT}};
    add_rates(&chart, rows, x, pooled);
    return xy_draw(c, &chart);
}

static size_t rows_per_point(const table *rows) {
    return (table_rows(rows) + MOST_POINTS - 1) / MOST_POINTS;
}

static bool draw_launches(canvas *c, const table *rows) {
    size_t pooled = rows_per_point(rows);
    canvas_heading(c, "Miss rates, launch by launch",
                   pooled > 1 ? view_format(c->view, "Each point pools %zu launches.", pooled)
                              : "");
    return table_rows(rows) > 2 && draw_rates(c, rows, "launch", "Launch", pooled);
}

static bool draw_time(canvas *c, const table *rows) {
    canvas_heading(c, "Miss rates over time", "Time is the model's clock, not a measurement.");
    return table_rows(rows) > 2 &&
           draw_rates(c, rows, "cycle", "Time since the launch began (cycles)",
                      rows_per_point(rows));
}

static const figure_kind launches = {"launches", "launches", false, draw_launches};
static const figure_kind over_time = {"time", "time", true, draw_time};
REGISTER(figure_kinds, launches);
REGISTER(figure_kinds, over_time);
