// How well each instruction's requests coalesce.
#include "plots/charts/bars.h"
#include "plots/figure.h"

enum { MOST_BARS = 14 };

static const legend_entry sizes[] = {
    {"1-4 sectors", PALE_BLUE, 0}, {"5-8", BLUE, 0}, {"9-16", AMBER, 0}, {"17 or more", RUST, 0}};

typedef struct {
    bar bar;
    double sectors;
    uint64_t pc;
} instruction;

static int by_sectors(const void *left, const void *right) {
    const instruction *a = left, *b = right;
    return a->sectors != b->sectors ? ORDER_OF(b->sectors, a->sectors) : ORDER_OF(a->pc, b->pc);
}

static instruction describe(view *v, const table *rows) {
    instruction i = {.pc = table_count(rows, 0, "pc")};
    for (size_t row = 0; row < table_rows(rows); row++) {
        uint64_t sectors = table_count(rows, row, "sectors");
        double requests = (double)table_count(rows, row, "requests");
        i.bar.parts[(sectors > 4) + (sectors > 8) + (sectors > 16)] += requests;
        i.sectors += (double)sectors * requests;
    }
    i.bar.remark = view_format(v, "%.1f", i.sectors / column_sum(rows, "requests"));
    return i;
}

// With its source line or opcode, if another table has them.
static const char *name_pc(view *v, const table *sites, uint64_t pc) {
    size_t row = find_count(sites, "pc", pc);
    const char *detail = row == NO_ROW                     ? ""
                         : table_count(sites, row, "line") ? place_text(v, sites, row)
                                                           : table_text(sites, row, "opcode");
    return view_format(v, "%s%s0x%" PRIx64, detail, *detail ? " at " : "", pc);
}

static bool draw(canvas *c, const table *rows) {
    view *v = c->view;
    const table *pcs = sum_by(v, rows, NAMES("pc"));
    const table *sites = view_table(v, results_table(v->results, "pcs") ? "pcs" : "divergence_pcs");
    sites = where_text(v, sites, "kernel", view_launch_kernel(v, table_count(rows, 0, "launch")));
    VECTOR(instruction) all = {0};
    for (size_t row = 0; row < table_rows(pcs); row++)
        VECTOR_PUSH(all, describe(v, where_count(v, rows, "pc", table_count(pcs, row, "pc"))));
    VECTOR_SORT(all, by_sectors);
    bar_chart chart = {
        {.title = "Global requests"}, sizes, COUNT_OF(sizes), .remark_heading = "mean sectors"};
    for (size_t i = 0; i < MIN(all.count, MOST_BARS); i++) {
        all.items[i].bar.name = name_pc(v, sites, all.items[i].pc);
        VECTOR_PUSH(chart.bars, all.items[i].bar);
    }
    canvas_heading(c, "Sectors per request, by PC",
                   view_format(v,
                               "A warp that reads 32 neighbouring 4-byte words needs 4 sectors; "
                               "a scattered one up to 32. Most traffic first. %s",
                               first_of(v, MOST_BARS, all.count, "PCs")));
    bar_chart_draw(c, &chart);
    free(all.items);
    return true;
}

static const figure_kind sectors = {"sectors", "sectors", true, draw};
REGISTER(figure_kinds, sectors);
