// Miss rates of a comparison or a sweep, as a group of bars for each kernel or trace.
#include "plots/charts/bars.h"
#include "plots/figure.h"

enum { MOST_BARS = 48, MOST_GROUPS = 8 };

static void add_group(view *v, bar_chart *chart, const char *heading, const table *rows) {
    const char *const *differing = varying_columns(v, rows, CONFIGURATION);
    const table *sums = sum_by(v, rows, CONFIGURATION);
    for (size_t row = 0; row < MIN(table_rows(sums), MOST_BARS); row++) {
        double rate = l1_miss_rate(sums, row);
        if (!isfinite(rate))
            continue;
        const char *name = row_label(v, sums, row, differing);
        if (row == 0 && strcmp(v->results->command, "report") == 0)
            name = view_format(v, "%s (in use)", name);
        VECTOR_PUSH(chart->bars,
                    (bar){heading, *name ? name : "as traced", percent_text(v, rate), {rate}});
        heading = NULL;
    }
}

static bool draw_groups(canvas *c, const table *rows, const char *key, const table *groups) {
    static const legend_entry miss_rate = {"", NAVY, 0};
    view *v = c->view;
    bar_chart chart = {{.title = "L1 load miss rate (% of sectors)", .kind = AXIS_PERCENT},
                       &miss_rate,
                       .part_count = 1};
    size_t shown = 0;
    for (; shown < MIN(table_rows(groups), MOST_GROUPS) && chart.bars.count < MOST_BARS; shown++) {
        const char *name = table_text(groups, shown, key);
        add_group(v, &chart, groups == v->kernels ? v->kernel_names[shown] : name,
                  where_text(v, rows, key, name));
    }
    if (chart.bars.count == 0)
        return false;
    canvas_heading(c, view_format(v, "L1 miss rate by policy and %s", key),
                   view_format(v, "Shorter is better. %s%s",
                               find_text(rows, "policy", "ideal") == NO_ROW
                                   ? ""
                                   : "The ideal cache never evicts, so no policy can beat it. ",
                               first_of(v, shown, table_rows(groups), view_format(v, "%ss", key))));
    bar_chart_draw(c, &chart);
    return true;
}

static bool draw_comparison(canvas *c, const table *rows) {
    return draw_groups(c, rows, "kernel", c->view->kernels);
}

static bool draw_unswept(canvas *c, const table *rows) {
    return !results_get(c->view->results, "swept") &&
           draw_groups(c, rows, "trace", sum_by(c->view, rows, NAMES("trace")));
}

static const figure_kind policies = {"policies", "compare", false, draw_comparison};
static const figure_kind sweep_policies = {"sweep-policies", "sweep", false, draw_unswept};
REGISTER(figure_kinds, policies);
REGISTER(figure_kinds, sweep_policies);
