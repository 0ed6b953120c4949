// What the page opens with: the answer in a few sentences, the findings and the kernels.
#include "plots/report/html.h"
#include "plots/report/metrics.h"

enum { OPEN_FINDINGS = 4 };

static void write_policy_verdict(page *p, const char *kernel) {
    view *v = p->view;
    const table *rows = where_text(v, view_table(v, "compare"), "kernel", kernel);
    const table *policies = sum_by(v, rows, CONFIGURATION);
    size_t ideal = find_text(policies, "policy", "ideal");
    if (ideal == NO_ROW || ideal == 0)
        return;
    if (l1_miss_rate(policies, 0) - l1_miss_rate(policies, ideal) < 0.005)
        html(
            p,
            "A larger or smarter L1 would not help: one that never evicts misses about as often. ");
    else
        html(p, "An L1 that never evicts would miss <b>%s</b>. ",
             percent_text(v, l1_miss_rate(policies, ideal)));
}

static void write_verdict(page *p) {
    view *v = p->view;
    const char *kernel = table_text(v->kernels, 0, "kernel");
    double share = metric_value(v, METRIC_TIME_SHARE, v->kernels, 0);
    html(p, "<p class=verdict>");
    html_kernel(p, kernel);
    if (table_rows(v->kernels) > 1 && isfinite(share))
        html(p, " takes <b>%s</b> of the estimated time. It", percent_text(v, share));
    double dram = metric_value(v, METRIC_DRAM_TRAFFIC, v->kernels, 0);
    html(p, " moves <b>%s</b> to and from %s",
         bytes_text(v, dram > 0 ? dram : metric_value(v, METRIC_L2_TRAFFIC, v->kernels, 0)),
         dram > 0 ? "DRAM" : "L2 and nothing beyond");
    if (isfinite(l1_miss_rate(v->kernels, 0))) {
        html(p, ", and <b>%s</b> of its loads miss L1. ",
             percent_text(v, l1_miss_rate(v->kernels, 0)));
        write_policy_verdict(p, kernel);
    } else {
        html(p, ", and loads nothing from global memory.");
    }
    html(p, "</p>\n");
}

static void write_finding_place(page *p, size_t row) {
    const table *t = p->findings;
    const char *place = place_text(p->view, t, row), *array = table_text(t, row, "array");
    const char *anchor = finding_anchor(p, row);
    html(p, "<p class=place>");
    if (*place && anchor)
        html(p, "<a class=jump href=\"#%s\">%s</a> in ", anchor, place);
    else if (*place)
        html(p, "%s in ", place);
    html_kernel(p, table_text(t, row, "kernel"));
    if (*array)
        html(p, ", array <code>%s</code>", array);
    html(p, "</p>");
}

static void write_finding(page *p, size_t row) {
    const table *t = p->findings;
    const char *code =
        source_line(p->view, table_text(t, row, "file"), table_count(t, row, "line"));
    html(p, "<article class=finding><span class=rank>%zu</span><div><h3>%s</h3>", row + 1,
         table_text(t, row, "finding"));
    write_finding_place(p, row);
    if (code)
        html(p, "<pre class=code>%s</pre>", code + strspn(code, " \t"));
    html(p, "<p>%s</p><p class=change>%s</p></div>", table_text(t, row, "evidence"),
         table_text(t, row, "change"));
    html(p,
         "<div class=saving><b>%s</b>of this kernel's memory cost saved<i>%s</i></div></article>\n",
         percent_text(p->view, table_real(t, row, "saving")),
         strcmp(table_text(t, row, "basis"), "replayed") == 0 ? "found by replaying it"
                                                              : "computed against the ideal");
}

static void write_findings(page *p) {
    size_t count = table_rows(p->findings), shown = MIN(count, MOST_FINDINGS);
    html(p, "<h2 id=findings>What to change</h2>\n");
    if (count == 0)
        html(p, "<p class=clean>No change to the way memory is accessed would save much.</p>\n");
    for (size_t row = 0; row < shown; row++) {
        if (row == OPEN_FINDINGS)
            html(p, "<details><summary>%s</summary>",
                 counted(p->view, shown - row, "more finding", "more findings"));
        write_finding(p, row);
    }
    if (shown > OPEN_FINDINGS)
        html(p, "<p class=aside>%s</p></details>\n", first_of(p->view, shown, count, "findings"));
}

static void write_kernels(page *p) {
    view *v = p->view;
    table *t = view_new_table(v);
    const metric *metrics =
        METRICS(METRIC_TIME_SHARE, METRIC_LOADED, METRIC_STORED, METRIC_SECTORS_PER_REQUEST,
                METRIC_L1_MISS_RATE, METRIC_L2_HIT_RATE, METRIC_DRAM_TRAFFIC);
    table_add_column(t, (column){"kernel", .type = COLUMN_TEXT, .flags = COLUMN_KERNEL});
    table_add_column(t, (column){"launches", .type = COLUMN_COUNT, .flags = COLUMN_OPTIONAL});
    add_metric_columns(t, metrics);
    for (size_t row = 0; row < table_rows(v->kernels); row++) {
        table_put_text(t, table_text(v->kernels, row, "kernel"));
        table_put_count(t, view_kernel_launches(v, row));
        put_metrics(v, t, metrics, v->kernels, row);
    }
    html(p, "<h2 id=kernels>Kernels, costliest first</h2>\n");
    html_table(p, t, "", NULL);
}

void write_summary(page *p) {
    view *v = p->view;
    if (has_traffic(v->kernels)) {
        write_verdict(p);
        if (table_rows(v->kernels) > 1)
            html(p, "<h3>Traffic of all kernels</h3>");
        write_traffic(p, sum_all(v, v->kernels), 0);
        if (view_size_setting(v, "l2.partitions") > 1)
            html(p, "<p class=aside>As in NVIDIA's counters, a read that L2's far partition serves "
                    "is a miss, though it never reaches DRAM.</p>\n");
    }
    if (results_table(v->results, "findings"))
        write_findings(p);
    if (has_counters(v->kernels))
        write_kernels(p);
    html_figures(
        p, NULL,
        NAMES("policies", "outcomes", "outcomes-by-array", "launches", "sweep", "sweep-policies"),
        NULL);
}
