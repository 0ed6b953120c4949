// Where in each array a launch was at work, and when.
#include "plots/charts/heat.h"
#include "plots/figure.h"

enum { MOST_ARRAYS = 8, TIME_BINS = 100, ADDRESS_BINS = 64, LEFT = 130, RIGHT = 474 };

static double extent_of(const table *rows) {
    return fmax(column_max(rows, "offset") + column_max(rows, "bin_bytes"), 1);
}

static void fill(heat_grid *grid, const table *rows) {
    double scale = ADDRESS_BINS / extent_of(rows);
    for (size_t row = 0; row < table_rows(rows); row++) {
        double offset = (double)table_count(rows, row, "offset");
        double end = (offset + (double)table_count(rows, row, "bin_bytes")) * scale;
        double time = fmin(fmax(table_real(rows, row, "time") * TIME_BINS + 0.5, 0), TIME_BINS - 1);
        size_t first = (size_t)fmin(offset * scale + 0.5, ADDRESS_BINS - 1);
        size_t last = (size_t)fmin(fmax(end - 0.5, (double)first), ADDRESS_BINS - 1);
        for (size_t bin = first; bin <= last; bin++)
            grid->cells[bin * TIME_BINS + (size_t)time] +=
                (double)table_count(rows, row, "accesses");
    }
}

static void draw_array(canvas *c, const table *rows, frame place, bool is_last) {
    double middle = (place.top + place.bottom) / 2;
    canvas_text(c, LEFT - 8, middle - 7, (text_style){.anchor = TEXT_RIGHT},
                fit_text(c, table_text(rows, 0, "array"), LEFT - 8 - CANVAS_EDGE));
    canvas_text(c, LEFT - 8, middle + 8, (text_style){TEXT_RIGHT, FAINT_INK, .size = FONT_SIZE - 1},
                number_bytes((uint64_t)fmin(extent_of(rows), 0x1p63)).text);
    canvas_begin_panel(c, place);
    canvas_print(c, "set xrange [0:1]; set yrange [0:1]; unset ytics\n");
    if (is_last)
        axis_draw_x(c, &(axis){"Time (share of the launch)", AXIS_PERCENT, .most = 1}, place, 0);
    else
        canvas_print(c, "set xtics (\"\" 0) scale 0\n");
    heat_grid grid = {TIME_BINS,         ADDRESS_BINS,       NEW(double, TIME_BINS *ADDRESS_BINS),
                      1.0 / TIME_BINS,   1.0 / ADDRESS_BINS, 0.5 / TIME_BINS,
                      0.5 / ADDRESS_BINS};
    fill(&grid, rows);
    heat_plot(c, &grid);
    free(grid.cells);
}

static bool draw(canvas *c, const table *rows) {
    view *v = c->view;
    table *arrays = sum_by(v, rows, NAMES("array"));
    table_sort(arrays, "accesses", true);
    size_t count = MIN(table_rows(arrays), MOST_ARRAYS);
    canvas_heading(c, "Addresses against time, by array",
                   view_format(v,
                               "Addresses rise upwards in each strip. A diagonal is a stream; a "
                               "filled strip is scattered access, or many blocks at once. %s",
                               first_of(v, count, table_rows(arrays), "arrays")));
    double top = c->y + 6, pitch = fmax(220 / (double)count, 46);
    axis scale = {"Accesses per cell", AXIS_LOG_COUNT, .least = 1,
                  .most = column_max(rows, "accesses")};
    heat_key(c, &scale, (frame){RIGHT + 12, RIGHT + 22, top, top + 190});
    for (size_t i = 0; i < count; i++) {
        frame place = {LEFT, RIGHT, top + pitch * (double)i, top + pitch * (double)(i + 1) - 6};
        draw_array(c, where_text(v, rows, "array", table_text(arrays, i, "array")), place,
                   i + 1 == count);
    }
    return true;
}

static const figure_kind address_map = {"address-map", "address_map", true, draw};
REGISTER(figure_kinds, address_map);
