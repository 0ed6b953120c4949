// How evenly a launch's work fell on the SMs.
#include "plots/charts/xy.h"
#include "plots/figure.h"

static xy_chart panel(const char *x_title, const char *y_title) {
    return (xy_chart){.style = XY_COLUMNS_OVERLAID,
                      .x = {.title = x_title, .kind = AXIS_NUMBER},
                      .y = {.title = y_title},
                      .height = 90};
}

static bool draw(canvas *c, const table *rows) {
    bool timed = column_max(rows, "est_cycles") > 0;
    const char *measure = timed ? "est_cycles" : "load_sectors";
    double mean = column_sum(rows, measure) / (double)table_rows(rows);
    if (table_rows(rows) < 2 || mean == 0)
        return false;
    canvas_heading(c, "SM load balance",
                   view_format(c->view,
                               "Of %zu SMs at work, the busiest has %.2f times the mean %s.",
                               table_rows(rows), column_max(rows, measure) / mean,
                               timed ? "estimated time" : "loads"));
    xy_chart cycles = panel(NULL, "Cycles"), sectors = panel("SM", "Sectors");
    cycles.no_legend = true;
    for (size_t row = 0; row < table_rows(rows); row++) {
        double sm = table_real(rows, row, "sm");
        xy_add(&cycles, "estimated cycles", sm, table_real(rows, row, "est_cycles"));
        xy_add(&sectors, "loaded", sm, table_real(rows, row, "load_sectors"));
        xy_add(&sectors, "of which missed L1", sm, table_real(rows, row, "l1_load_misses"));
    }
    xy_draw(c, &cycles);
    return xy_draw(c, &sectors);
}

static const figure_kind balance = {"balance", "sms", true, draw};
REGISTER(figure_kinds, balance);
