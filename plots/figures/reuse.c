// How often, how soon and by whom lines are used again.
#include "plots/charts/bars.h"
#include "plots/charts/xy.h"
#include "plots/figure.h"

// Bin n starts at 2^(n-1), and bin 0 holds only 0.
static size_t power_bin(uint64_t value) {
    return value ? (size_t)(64 - __builtin_clzll(value)) : 0;
}

static void name_bins(view *v, axis *a, size_t first, size_t last) {
    static const char *const prefixes[] = {"", "K", "M", "G", "T", "P", "E"};
    for (size_t bin = first; bin <= last; bin++) {
        size_t power = bin ? bin - 1 : 0;
        VECTOR_PUSH(a->names,
                    view_format(v, "%d%s", bin ? 1 << power % 10 : 0, prefixes[power / 10]));
    }
}

static bool draw_histograms(canvas *c, const table *rows) {
    view *v = c->view;
    const table *classes = sum_by(v, rows, NAMES("class"));
    size_t last_bin = MAX(power_bin((uint64_t)column_max(rows, "accesses")), 4);
    canvas_heading(
        c, "Accesses per line: ideal against normal",
        "Ideal counts lines in a cache that never evicts, and normal counts stays in the "
        "simulated L1. Reuse is lost where normal lies to the left of ideal.");
    for (size_t i = 0, count = MIN(table_rows(classes), 3); i < count; i++) {
        const char *class = table_text(classes, i, "class");
        const table *own = where_text(v, rows, "class", class);
        xy_chart chart = {
            .style = XY_COLUMNS_BESIDE,
            .x = {i + 1 < count ? NULL : "Accesses to the line (from this many)", AXIS_NAMES},
            .y = {"Lines", AXIS_LOG_COUNT, .least = 1, .most = 1, .seen = true},
            .height = count > 1 ? 86 : 170,
            .label =
                view_format(v, "Lines of %s PCs", strcmp(class, "both") ? class : "both kinds of"),
            .no_legend = i > 0};
        name_bins(v, &chart.x, 1, last_bin);
        xy_add(&chart, "ideal", NAN, NAN);
        xy_add(&chart, "normal", NAN, NAN);
        for (size_t row = 0; row < table_rows(own); row++)
            xy_add(&chart, table_text(own, row, "kind"),
                   (double)power_bin(table_count(own, row, "accesses")) - 1,
                   table_real(own, row, "lines"));
        xy_draw(c, &chart);
    }
    return true;
}

static const char *level_name(const char *level) {
    return strcmp(level, "l1") == 0 ? "L1" : strcmp(level, "l2") == 0 ? "L2" : level;
}

static bool draw_distances(canvas *c, const table *rows) {
    view *v = c->view;
    xy_chart chart = {.style = XY_COLUMNS_BESIDE,
                      .x = {"Other lines touched since the last use (from this many)", AXIS_NAMES},
                      .y = {"Share of the level's accesses", AXIS_PERCENT}};
    VECTOR_PUSH(chart.x.names, "new");
    name_bins(v, &chart.x, 0, MAX(power_bin((uint64_t)column_max(rows, "distance")), 4));
    const table *levels = sum_by(v, rows, NAMES("level"));
    for (size_t row = 0; row < table_rows(rows); row++) {
        const char *level = table_text(rows, row, "level");
        bool is_new = isnan(table_real(rows, row, "distance"));
        xy_add(&chart, level_name(level),
               is_new ? 0 : (double)power_bin(table_count(rows, row, "distance")) + 1,
               table_real(rows, row, "accesses") /
                   table_real(levels, find_text(levels, "level", level), "accesses"));
    }
    canvas_heading(c, "Reuse distances",
                   "An LRU cache catches the reuse at distances below its size in lines. "
                   "A new line is one that had not been touched before.");
    return xy_draw(c, &chart);
}

static bool draw_curves(canvas *c, const table *rows) {
    const char *carveouts = results_get(c->view->results, "l1.carveouts");
    xy_chart chart = {.x = {"Cache size (L1: of each SM)", AXIS_LOG_BYTES},
                      .y = {"Miss rate", AXIS_PERCENT},
                      .marks = {{carveouts && *carveouts ? "L1 with smem" : "this L1",
                                 view_size_setting(c->view, "l1.size")},
                                {"this L2", view_size_setting(c->view, "l2.size")}}};
    for (size_t row = 0; row < table_rows(rows); row++)
        xy_add(&chart, level_name(table_text(rows, row, "level")),
               table_real(rows, row, "cache_bytes"), table_real(rows, row, "miss_rate"));
    canvas_heading(c, "Miss rate against cache size",
                   "For a fully associative LRU cache. A curve drops where a working set fits.");
    return xy_draw(c, &chart);
}

static bool draw_classes(canvas *c, const table *rows) {
    static const legend_entry parts[] = {{"caught by the cache", NAVY, 0}, {"lost", AMBER, 0}};
    if (column_sum(rows, "reuses") == 0)
        return false;
    bar_chart chart = {{.title = "Reuses"}, parts, COUNT_OF(parts), .remark_heading = "caught"};
    for (size_t row = 0; row < table_rows(rows); row++) {
        double reuses = (double)table_count(rows, row, "reuses");
        double caught = (double)table_count(rows, row, "caught");
        const char *share = view_format(c->view, "%s", number_percent(caught / reuses).text);
        VECTOR_PUSH(chart.bars, (bar){NULL,
                                      table_text(rows, row, "class"),
                                      reuses > 0 ? share : "",
                                      {caught, reuses - caught}});
    }
    canvas_heading(c, "Who reuses the data", "Each reuse is classed by who touched the data last.");
    bar_chart_draw(c, &chart);
    return true;
}

static const figure_kind histograms = {"histograms", "histogram", true, draw_histograms};
static const figure_kind distances = {"distances", "distances", true, draw_distances};
static const figure_kind curves = {"miss-curves", "miss_curve", true, draw_curves};
static const figure_kind classes = {"reuse", "reuse", true, draw_classes};
REGISTER(figure_kinds, histograms);
REGISTER(figure_kinds, distances);
REGISTER(figure_kinds, curves);
REGISTER(figure_kinds, classes);
