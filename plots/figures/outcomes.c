// What became of the loads in L1, by kernel, array, source line or PC.
#include "plots/charts/bars.h"
#include "plots/figure.h"

enum { MOST_BARS = 16 };

static const legend_entry outcomes[] = {
    {"hit", NAVY, 0},       {"pending hit", BLUE, 0}, {"sector miss", AMBER, 0},
    {"line miss", RUST, 0}, {"bypass", GREY, 0},
};
static const char *const counters[] = {"l1_load_hits", "l1_load_pending_hits",
                                       "l1_load_sector_misses", "l1_load_line_misses",
                                       "l1_load_bypasses"};

typedef const char *row_namer(view *v, const table *rows, size_t row);

static bool draw_outcomes(canvas *c, table *rows, const char *by, row_namer *name) {
    view *v = c->view;
    bar_chart chart = {{.title = "Share of global load sectors", .kind = AXIS_PERCENT},
                       outcomes,
                       COUNT_OF(outcomes),
                       .shares = true,
                       .remark_heading = "sectors"};
    size_t loading = 0;
    table_sort(rows, "load_sectors", true);
    for (; loading < table_rows(rows) && table_count(rows, loading, "load_sectors"); loading++) {
        if (loading >= MOST_BARS)
            continue;
        double sectors = table_real(rows, loading, "load_sectors");
        bar b = {.name = name(v, rows, loading),
                 .remark = view_format(v, "%s", compact_number(sectors).text)};
        for (size_t i = 0; i < COUNT_OF(counters); i++)
            b.parts[i] = (double)table_count(rows, loading, counters[i]);
        VECTOR_PUSH(chart.bars, b);
    }
    if (loading == 0)
        return false;
    canvas_heading(c, view_format(v, "What became of loads in L1, by %s", by),
                   view_format(v,
                               "A pending hit waits for data already on its way. A sector miss "
                               "finds its line but not its sector. %s",
                               first_of(v, MOST_BARS, loading, view_format(v, "%ss", by))));
    bar_chart_draw(c, &chart);
    return true;
}

static const char *name_kernel(view *v, const table *rows, size_t row) {
    return view_kernel_name(v, table_text(rows, row, "kernel"));
}

static const char *name_array(view *v, const table *rows, size_t row) {
    return row_label(v, rows, row, NAMES("array"));
}

static const char *name_place(view *v, const table *rows, size_t row) {
    const char *place = place_text(v, rows, row);
    return *place ? place : "(no line)";
}

static const char *name_pc(view *v, const table *rows, size_t row) {
    return view_format(v, "%s %s", name_kernel(v, rows, row), row_label(v, rows, row, NAMES("pc")));
}

static bool draw_kernels(canvas *c, const table *rows) {
    return has_column(rows, counters[0]) &&
           draw_outcomes(c, sum_by(c->view, rows, NAMES("kernel")), "kernel", name_kernel);
}

static bool draw_arrays(canvas *c, const table *rows) {
    return draw_outcomes(c, sum_by(c->view, rows, NAMES("array")), "array", name_array);
}

static bool draw_lines(canvas *c, const table *rows) {
    return draw_outcomes(c, sum_by(c->view, rows, NAMES("file", "line")), "line", name_place);
}

static bool draw_pcs(canvas *c, const table *rows) {
    return draw_outcomes(c, sum_by(c->view, rows, NAMES("kernel", "pc")), "PC", name_pc);
}

static const figure_kind by_kernel = {"outcomes", NULL, false, draw_kernels};
static const figure_kind by_array = {"outcomes-by-array", "arrays", false, draw_arrays};
static const figure_kind by_line = {"outcomes-by-line", "lines", false, draw_lines};
static const figure_kind by_pc = {"outcomes-by-pc", "pcs", false, draw_pcs};
REGISTER(figure_kinds, by_kernel);
REGISTER(figure_kinds, by_array);
REGISTER(figure_kinds, by_line);
REGISTER(figure_kinds, by_pc);
