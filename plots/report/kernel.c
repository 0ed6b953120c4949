// The section on one kernel.
#include "plots/report/html.h"
#include "plots/report/metrics.h"

static void write_heading(page *p, size_t kernel) {
    view *v = p->view;
    const char *name = table_text(v->kernels, kernel, "kernel");
    uint64_t launches = view_kernel_launches(v, kernel);
    double share = metric_value(v, METRIC_TIME_SHARE, v->kernels, kernel);
    html(p, "<h2 class=kernel>%s</h2><p class=aside>%s", v->kernel_names[kernel],
         launches ? counted(v, launches, "launch", "launches") : "");
    if (isfinite(share))
        html(p, "%s%s of the estimated time", launches ? " \u00b7 " : "", percent_text(v, share));
    html(p, "</p>\n");
    if (strcmp(name, v->kernel_names[kernel]) != 0)
        html(p, "<details class=signature><summary>Full name</summary><code>%s</code></details>\n",
             name);
}

static void write_arrays(page *p, const char *kernel) {
    view *v = p->view;
    const table *arrays = where_text(v, view_table(v, "arrays"), "kernel", kernel);
    if (table_rows(arrays) == 0)
        return;
    table *t = metric_table(v, arrays, NAMES("array"),
                            METRICS(METRIC_L2_SHARE, METRIC_LOADED, METRIC_STORED,
                                    METRIC_SECTORS_PER_REQUEST, METRIC_L1_MISS_RATE,
                                    METRIC_L2_HIT_RATE, METRIC_DRAM_TRAFFIC));
    table_sort(t, "share of L2 traffic", true);
    html(p, "<h3>Arrays</h3>\n");
    html_table(p, t, "", NULL);
}

static void write_policies(page *p, const char *kernel) {
    view *v = p->view;
    const table *rows = where_text(v, view_table(v, "compare"), "kernel", kernel);
    const table *sums = sum_by(v, rows, CONFIGURATION);
    if (table_rows(sums) < 2 || column_sum(sums, "load_sectors") == 0)
        return;
    const metric *of_l1 = METRICS(METRIC_L1_MISS_RATE, METRIC_MISSED, METRIC_MISS_CHANGE);
    const metric *of_all = METRICS(METRIC_L1_MISS_RATE, METRIC_MISS_CHANGE, METRIC_L2_HIT_RATE,
                                   METRIC_DRAM_TRAFFIC, METRIC_TIME_CHANGE);
    bool is_report = strcmp(v->results->command, "report") == 0;
    table *t =
        metric_table(v, sums, varying_columns(v, sums, CONFIGURATION), is_report ? of_l1 : of_all);
    html(p, "<h3>Policies compared</h3>\n");
    if (is_report)
        html(p, "<p class=aside>The first is the L1's own. <i>ideal</i> never evicts, <i>lifo</i> "
                "keeps the earliest lines, and <i>split</i> keeps most ways for the PCs with the "
                "most reuse.</p>");
    html_table(p, t, "", NULL);
}

void write_launch_figures(page *p, const char *kernel) {
    html_figures(
        p, "Locality",
        NAMES("miss-curves", "distances", "miss-causes", "histograms", "address-map", "reuse"),
        kernel);
    html_figures(p, "Coalescing and time", NAMES("sectors", "time"), kernel);
    html_figures(p, "Blocks and SMs", NAMES("block-matrix", "block-graph", "balance"), kernel);
}

void write_kernel(page *p, size_t kernel) {
    const char *name = table_text(p->view->kernels, kernel, "kernel");
    html(p, "<section id=kernel%zu>", kernel + 1);
    write_heading(p, kernel);
    if (has_traffic(p->view->kernels) && table_rows(p->view->kernels) > 1)
        write_traffic(p, p->view->kernels, kernel);
    write_source(p, kernel);
    write_arrays(p, name);
    write_policies(p, name);
    write_launch_figures(p, name);
    html(p, "</section>\n");
}
