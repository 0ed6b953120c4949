// Why a launch's loads missed L1.
#include "plots/charts/bars.h"
#include "plots/figure.h"

enum { ALWAYS_LISTED = 4 };

static const struct {
    const char *column, *name;
} causes[] = {
    {"cold", "cold: the first touch"},
    {"sector", "sector: only its line was there"},
    {"capacity", "capacity: the cache is too small"},
    {"conflict", "conflict: its set was full"},
    {"flush", "flush: lost between launches"},
    {"bypass", "bypass: it skipped the cache"},
};

static bool draw(canvas *c, const table *rows) {
    static const legend_entry misses = {"", NAVY, 0};
    double total = 0;
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        total += column_sum(rows, causes[i].column);
    if (total == 0)
        return false;
    bar_chart chart = {{.title = "Misses (sectors)"}, &misses, .part_count = 1};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        double count = column_sum(rows, causes[i].column);
        const char *share = percent_text(c->view, count / total);
        if (count > 0 || i < ALWAYS_LISTED)
            VECTOR_PUSH(chart.bars, (bar){NULL, causes[i].name, share, {count}});
    }
    canvas_heading(c, "Why loads missed L1", "");
    bar_chart_draw(c, &chart);
    return true;
}

static const figure_kind miss_causes = {"miss-causes", "miss_causes", true, draw};
REGISTER(figure_kinds, miss_causes);
