// The way from the SMs to DRAM, with each arrow as thick as the bytes that take it.
#include "base/number.h"
#include "plots/report/html.h"
#include "plots/report/metrics.h"

enum { LINKS = 3, THICKEST = 26 };

static void write_arrow(page *p, const char *direction, double bytes, double most) {
    html(p, "<div class=\"arrow %s%s\" style=--thick:%.1fpx><i></i><span>%s %s</span></div>",
         direction, bytes > 0 ? "" : " idle", 1.5 + THICKEST * bytes / most,
         bytes_text(p->view, bytes), direction);
}

void write_traffic(page *p, const table *t, size_t row) {
    view *v = p->view;
    double sector = v->l2_sector_bytes, most = 1;
    const double bytes[LINKS][2] = {
        {metric_value(v, METRIC_LOADED, t, row), metric_value(v, METRIC_STORED, t, row)},
        {sector * row_sum(t, row, NAMES("l2_read_sectors")), sector * row_sum(t, row, L2_WRITES)},
        {sector * row_sum(t, row, NAMES("dram_read_sectors")),
         sector * row_sum(t, row, NAMES("dram_write_sectors"))},
    };
    for (size_t i = 0; i < LINKS; i++)
        most = fmax(most, fmax(bytes[i][0], bytes[i][1]));
    const char *const levels[LINKS + 1][3] = {
        {"SMs",
         view_format(v, "%s", number_fixed(metric_value(v, METRIC_REQUESTS, t, row), 0).text),
         "requests"},
        {"L1", percent_text(v, l1_miss_rate(t, row)), "of loads miss"},
        {"L2", percent_text(v, l2_hit_rate(t, row)), "of reads hit"},
        {"DRAM", bytes_text(v, bytes[LINKS - 1][0] + bytes[LINKS - 1][1]), "moved"},
    };
    html(p, "<div class=traffic>");
    for (size_t i = 0; i <= LINKS; i++) {
        html(p, "<div class=level><h4>%s</h4><b>%s</b>%s</div>\n", levels[i][0], levels[i][1],
             levels[i][2]);
        if (i == LINKS)
            break;
        html(p, "<div class=link>");
        write_arrow(p, "read", bytes[i][0], most);
        write_arrow(p, "written", bytes[i][1], most);
        html(p, "</div>");
    }
    html(p, "</div>\n");
}
