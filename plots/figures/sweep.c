// A sweep against its first swept setting: a panel for each trace, and a line for all else.
#include "base/text.h"
#include "plots/charts/xy.h"
#include "plots/figure.h"

enum { MOST_PANELS = 8 };

typedef struct {
    const char *key;          // of the x axis
    const char *const *lines; // the columns that tell lines apart
    const table *values;      // of the key, in the order swept
    bool sizes, of_l2;
} sweep_layout;

static sweep_layout lay_out(view *v, const table *rows, const char *swept) {
    VECTOR(const char *) names = {0};
    char *rest = view_keep(v, text_copy(swept));
    sweep_layout l = {.key = strsep(&rest, ",")};
    for (const char *const *name = CONFIGURATION; *name; name++)
        VECTOR_PUSH(names, *name);
    while (rest)
        VECTOR_PUSH(names, strsep(&rest, ","));
    VECTOR_PUSH(names, NULL);
    l.lines = varying_columns(v, rows, view_keep(v, names.items));
    l.values = sum_by(v, rows, NAMES(l.key));
    l.of_l2 = strncmp(l.key, "l2.", 3) == 0;
    l.sizes = text_ends_with(l.key, "size");
    for (size_t row = 0; row < table_rows(l.values); row++)
        l.sizes &= table_count(l.values, row, l.key) > 0;
    return l;
}

static const char *value_name(view *v, const table *t, size_t row, const char *key) {
    const char *label = row_label(v, t, row, NAMES(key));
    size_t length = strlen(key);
    return strncmp(label, key, length) == 0 && label[length] == ' ' ? label + length + 1 : label;
}

static double position(view *v, const sweep_layout *l, const axis *x, const table *t, size_t row) {
    if (l->sizes)
        return table_real(t, row, l->key);
    const char *name = value_name(v, t, row, l->key);
    size_t at = 0;
    while (at + 1 < x->names.count && strcmp(x->names.items[at], name) != 0)
        at++;
    return (double)at;
}

static bool draw_trace(canvas *c, const sweep_layout *l, const table *rows, size_t panels) {
    view *v = c->view;
    xy_chart chart = {.x = {l->key, l->sizes ? AXIS_LOG_BYTES : AXIS_NAMES},
                      .y = {l->of_l2 ? "L2 read miss rate" : "L1 load miss rate", AXIS_PERCENT},
                      .label = table_text(rows, 0, "trace"),
                      .height = panels > 1 ? 130 : 0};
    for (size_t row = 0; row < table_rows(l->values); row++)
        VECTOR_PUSH(chart.x.names, value_name(v, l->values, row, l->key));
    const table *lines = sum_by(v, rows, l->lines);
    for (size_t line = 0; line < MIN(table_rows(lines), MOST_SERIES); line++) {
        const char *name = row_label(v, lines, line, l->lines);
        size_t first = 0;
        while (strcmp(row_label(v, rows, first, l->lines), name) != 0)
            first++;
        const table *points = sum_by(v, where_like(v, rows, l->lines, first), NAMES(l->key));
        for (size_t row = 0; row < table_rows(points); row++)
            xy_add(&chart, name, position(v, l, &chart.x, points, row),
                   l->of_l2 ? 1 - l2_hit_rate(points, row) : l1_miss_rate(points, row));
    }
    return xy_draw(c, &chart);
}

static bool draw(canvas *c, const table *rows) {
    view *v = c->view;
    const char *swept = results_get(v->results, "swept");
    if (!swept)
        return false;
    sweep_layout l = lay_out(v, rows, swept);
    const table *traces = sum_by(v, rows, NAMES("trace"));
    size_t panels = MIN(table_rows(traces), MOST_PANELS);
    canvas_heading(
        c, view_format(v, "Miss rate against %.40s", l.key),
        view_format(v, "Over all launches. %s %s",
                    first_of(v, panels, table_rows(traces), "traces"),
                    first_of(v, MOST_SERIES, table_rows(sum_by(v, rows, l.lines)), "lines")));
    bool drawn = false;
    for (size_t i = 0; i < panels; i++)
        drawn |=
            draw_trace(c, &l, where_text(v, rows, "trace", table_text(traces, i, "trace")), panels);
    return drawn;
}

static const figure_kind sweep = {"sweep", "sweep", false, draw};
REGISTER(figure_kinds, sweep);
