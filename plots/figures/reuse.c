// How often, how soon and by whom lines are used again.
#include "base/sort.h"
#include "plots/charts/bars.h"
#include "plots/charts/xy.h"
#include "plots/figure.h"

// A value's bin is its bit_length: bin n starts at 2^(n-1), and bin 0 holds only 0.
static void name_bins(view *v, axis *a, size_t first, size_t last) {
    static const char *const prefixes[] = {"", "K", "M", "G", "T", "P", "E"};
    for (size_t bin = first; bin <= last; bin++) {
        size_t power = bin ? bin - 1 : 0;
        const char *start = view_format(v, "%d%s", bin ? 1 << power % 10 : 0, prefixes[power / 10]);
        if (bin > 1 && last <= 8) // the whole range, where there is room for it
            start = view_format(v, "%s-%d", start, (1 << bin) - 1);
        VECTOR_PUSH(a->names, start);
    }
}

static void draw_class(canvas *c, xy_chart chart, const table *rows, size_t last_bin) {
    const char *class = table_text(rows, 0, "class");
    chart.label =
        view_format(c->view, "Lines of %s PCs", strcmp(class, "both") ? class : "both kinds of");
    name_bins(c->view, &chart.x, 1, last_bin);
    xy_add(&chart, "ideal", NAN, NAN); // so that each kind has one colour in all panels
    xy_add(&chart, "normal", NAN, NAN);
    for (size_t row = 0; row < table_rows(rows); row++)
        xy_add(&chart, table_text(rows, row, "kind"),
               (double)bit_length(table_count(rows, row, "accesses")) - 1,
               table_real(rows, row, "lines"));
    xy_draw(c, &chart);
}

static bool draw_histograms(canvas *c, const table *rows) {
    const table *classes = sum_by(c->view, rows, NAMES("class"));
    size_t last_bin = MAX(bit_length((uint64_t)column_max(rows, "accesses")), 4);
    double most_lines = column_max(sum_by(c->view, rows, NAMES("kind", "class")), "lines");
    canvas_heading(
        c, "Accesses per line: ideal against normal",
        "Ideal counts lines in a cache that never evicts. Normal counts stays in the "
        "simulated L1, by their full hits. Reuse is lost where normal lies further left. "
        "The shared PCs are those whose data is worth keeping.");
    for (size_t i = 0, count = MIN(table_rows(classes), 3); i < count; i++) {
        xy_chart chart = {
            .style = XY_COLUMNS_BESIDE,
            .x = {i + 1 < count ? NULL : "Accesses to the line", AXIS_NAMES},
            .y = {"Lines", AXIS_LOG_COUNT, .least = 1, .most = most_lines, .seen = true},
            .height = count > 1 ? 104 : 170,
            .no_legend = i > 0};
        draw_class(c, chart, where_text(c->view, rows, "class", table_text(classes, i, "class")),
                   last_bin);
    }
    return true;
}

static const char *level_name(const char *level) {
    return strcmp(level, "l1") == 0 ? "L1" : strcmp(level, "l2") == 0 ? "L2" : level;
}

static bool draw_distances(canvas *c, const table *rows) {
    view *v = c->view;
    xy_chart chart = {.style = XY_COLUMNS_BESIDE,
                      .x = {"Other lines touched since the last use (bins double)", AXIS_NAMES},
                      .y = {"Share of the level's accesses", AXIS_PERCENT}};
    VECTOR_PUSH(chart.x.names, "new");
    name_bins(v, &chart.x, 0, MAX(bit_length((uint64_t)column_max(rows, "distance")), 4));
    const table *levels = sum_by(v, rows, NAMES("level"));
    for (size_t row = 0; row < table_rows(rows); row++) {
        const char *level = table_text(rows, row, "level");
        bool is_new = isnan(table_real(rows, row, "distance"));
        xy_add(&chart, level_name(level),
               is_new ? 0 : (double)bit_length(table_count(rows, row, "distance")) + 1,
               table_real(rows, row, "accesses") /
                   table_real(levels, find_text(levels, "level", level), "accesses"));
    }
    canvas_heading(c, "Reuse distances",
                   "An LRU cache catches the reuse at distances below its size in lines. "
                   "A new line is one that had not been touched before.");
    return xy_draw(c, &chart);
}

static bool draw_curves(canvas *c, const table *rows) {
    xy_chart chart = {.x = {"Cache size (L1: of each SM)", AXIS_LOG_BYTES},
                      .y = {"Miss rate (% of sectors)", AXIS_PERCENT}};
    const table *own = where_count(c->view, rows, "simulated", 1);
    for (size_t i = 0; i < MIN(table_rows(own), COUNT_OF(chart.marks)); i++) {
        chart.marks[i].name =
            view_format(c->view, "this %s", level_name(table_text(own, i, "level")));
        chart.marks[i].x = table_real(own, i, "cache_bytes");
    }
    for (size_t row = 0; row < table_rows(rows); row++)
        xy_add(&chart, level_name(table_text(rows, row, "level")),
               table_real(rows, row, "cache_bytes"), table_real(rows, row, "miss_rate"));
    canvas_heading(c, "Miss rate against cache size",
                   "For a fully associative LRU cache. A curve drops where a working set fits.");
    return xy_draw(c, &chart);
}

static bool draw_classes(canvas *c, const table *rows) {
    static const legend_entry parts[] = {
        {"caught by L1", NAVY, 0}, {"caught by L2", BLUE, 0}, {"lost", AMBER, 0}};
    if (column_sum(rows, "reuses") == 0)
        return false;
    bar_chart chart = {
        {.title = "Reuses (sectors)"}, parts, COUNT_OF(parts), .remark_heading = "by L1"};
    for (size_t row = 0; row < table_rows(rows); row++) {
        double reuses = (double)table_count(rows, row, "reuses");
        double l1 = (double)table_count(rows, row, "caught"),
               l2 = (double)table_count(rows, row, "l2_caught");
        const char *share = reuses > 0 ? percent_text(c->view, l1 / reuses) : "none";
        VECTOR_PUSH(chart.bars,
                    (bar){NULL, table_text(rows, row, "class"), share, {l1, l2, reuses - l1 - l2}});
    }
    canvas_heading(c, "Who reuses the data, and which cache catches it", "");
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
