#include "plots/charts/xy.h"

enum { USUAL_HEIGHT = 190, RIGHT_ROOM = 32, MOST_MARKERS = 40 };

// Lines differ in dashes and markers too, as eight colours cannot all differ in lightness.
static const struct {
    const char *color;
    int dashes, marker;
} styles[MOST_SERIES] = {
    {NAVY, 1, 7},       {AMBER, 1, 5},     {RUST, 2, 9},      {BLUE, 2, 13},
    {"#117766", 4, 11}, {"#cc79a7", 4, 6}, {"#000000", 3, 4}, {"#8a8a8a", 3, 8},
};

void xy_add(xy_chart *chart, const char *name, double x, double y) {
    size_t at = 0;
    while (at < chart->series_count && strcmp(chart->series[at].name, name) != 0)
        at++;
    if (at == MOST_SERIES)
        return;
    chart->series_count = MAX(chart->series_count, at + 1);
    series *s = &chart->series[at];
    s->name = name;
    if (!isfinite(x) || !isfinite(y))
        return;
    for (size_t i = s->points.count; i-- > 0;) {
        if (s->points.items[i].x == x) {
            s->points.items[i].y += y;
            return;
        }
    }
    VECTOR_PUSH(s->points, (point){x, y});
}

static int by_x(const void *a, const void *b) {
    return ORDER_OF(((const point *)a)->x, ((const point *)b)->x);
}

static void draw_legend(canvas *c, const xy_chart *chart) {
    legend_entry entries[MOST_SERIES];
    for (int i = 0; i < (int)chart->series_count; i++) {
        entries[i] = (legend_entry){chart->series[i].name, styles[i].color,
                                    chart->style == XY_LINES ? i + 1 : 0};
        canvas_print(c, "set style line %d lc rgb \"%s\" lw 1.8 dt %d pt %d ps 0.6\n", i + 1,
                     styles[i].color, styles[i].dashes, styles[i].marker);
    }
    if (!chart->no_legend)
        canvas_legend(c, entries, chart->series_count);
}

static void draw_marks(canvas *c, const xy_chart *chart) {
    for (size_t i = 0; i < COUNT_OF(chart->marks); i++) {
        double x = chart->marks[i].x;
        if (!chart->marks[i].name || x < chart->x.least || x > chart->x.most)
            continue;
        c->y += i ? 0 : FONT_SIZE;
        canvas_print(c,
                     "set arrow from %.12g, graph 0 to %.12g, graph 1 nohead dt 3 lc rgb \"%s\"\n"
                     "set label \"%s\" at %.12g, graph 1 center offset 0, 0.55 tc rgb \"%s\"\n",
                     x, x, FAINT_INK, chart->marks[i].name, x, FAINT_INK);
    }
}

static int write_points(canvas *c, const series *s) {
    int data = canvas_begin_data(c, s->name);
    for (size_t i = 0; i < s->points.count; i++)
        canvas_print(c, "%.12g %.8g\n", s->points.items[i].x, s->points.items[i].y);
    canvas_end_data(c);
    return data;
}

static void plot_series(canvas *c, const xy_chart *chart) {
    int data[MOST_SERIES];
    for (size_t i = 0; i < chart->series_count; i++)
        data[i] = write_points(c, &chart->series[i]);
    double beside = chart->style == XY_COLUMNS_BESIDE ? (double)chart->series_count : 1;
    canvas_print(c, "plot NaN");
    for (size_t i = 0; i < chart->series_count; i++) {
        size_t points = chart->series[i].points.count;
        double width = 0.8 / beside, shift = beside > 1 ? width * ((double)i + 0.5) - 0.4 : 0;
        if (points && chart->style == XY_LINES)
            canvas_print(c, ", \\\n  $d%d with linespoints ls %zu pointinterval %zu", data[i],
                         i + 1, points > MOST_MARKERS ? points / 6 : 1);
        else if (points)
            canvas_print(c, ", \\\n  $d%d using ($1 + %.3f):2:(%.3f) with boxes ls %zu", data[i],
                         shift, width, i + 1);
    }
}

static void draw_panel(canvas *c, const xy_chart *chart) {
    draw_legend(c, chart);
    if (chart->label) {
        c->y += 4;
        canvas_text(c, AXIS_LEFT, c->y + 7, (text_style){.bold = true},
                    fit_text(c, chart->label, 0.75 * CANVAS_WIDTH));
        c->y += LINE_HEIGHT;
    }
    draw_marks(c, chart);
    frame place = {AXIS_LEFT, CANVAS_WIDTH - RIGHT_ROOM, c->y + 6,
                   c->y + 6 + (chart->height > 0 ? chart->height : USUAL_HEIGHT)};
    canvas_begin_panel(c, place);
    axis_draw_y(c, &chart->y, place, 0);
    axis_draw_x(c, &chart->x, place, chart->style == XY_LINES ? 0 : 0.6);
    canvas_print(c, "set grid ytics back lt 1 lw 0.8 lc rgb \"%s\"\n", RULE);
    plot_series(c, chart);
    canvas_end_panel(c);
}

bool xy_draw(canvas *c, xy_chart *chart) {
    size_t points = 0;
    for (series *s = chart->series; s < chart->series + chart->series_count; s++) {
        VECTOR_SORT(s->points, by_x);
        for (size_t i = 0; i < s->points.count; i++, points++) {
            axis_include(&chart->x, s->points.items[i].x);
            axis_include(&chart->y, s->points.items[i].y);
        }
    }
    if (points)
        draw_panel(c, chart);
    for (size_t i = 0; i < chart->series_count; i++)
        free(chart->series[i].points.items);
    free(chart->x.names.items);
    return points;
}
