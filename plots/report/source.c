// A kernel's source with each line's figures beside it, and the same for its instructions.
#include "plots/report/html.h"
#include "plots/report/metrics.h"
#include "plots/report/page.h"

static const column divergence_columns[] = {
    {"active lanes", NULL, "", "The mean per request, out of 32", COLUMN_REAL, COLUMN_OPTIONAL},
    {"pattern", NULL, "", "How a warp's addresses lie", COLUMN_TEXT, COLUMN_OPTIONAL},
};

static const metric metrics[] = {METRIC_REQUESTS, METRIC_SECTORS_PER_REQUEST, METRIC_L1_MISS_RATE,
                                 METRIC_L2_SHARE, METRIC_DRAM_TRAFFIC,        METRIC_WAVEFRONTS,
                                 METRIC_END};

typedef struct {
    page *page;
    size_t kernel;
    const char *name;
    table *pcs, *lines, *pc_divergence, *line_divergence;
} listing;

static listing listing_of(page *p, size_t kernel) {
    view *v = p->view;
    listing l = {p, kernel, .name = table_text(v->kernels, kernel, "kernel")};
    l.pcs = where_text(v, view_table(v, "pcs"), "kernel", l.name);
    l.lines = table_rows(l.pcs) ? l.pcs : where_text(v, view_table(v, "lines"), "kernel", l.name);
    l.lines = sum_by(v, l.lines, NAMES("file", "line"));
    l.pc_divergence = where_text(v, view_table(v, "divergence_pcs"), "kernel", l.name);
    l.line_divergence = where_text(v, view_table(v, "divergence_lines"), "kernel", l.name);
    table_sort(l.lines, "line", false);

    // Where there are too many to show, the quietest are left out.
    if (table_rows(l.pcs) > MOST_ROWS)
        table_sort(l.pcs, "l2_read_sectors", true);
    return l;
}

static size_t find_line(const table *t, const char *file, uint64_t line) {
    size_t files = table_column(t, "file"), lines = table_column(t, "line");
    for (size_t row = 0; line && row < table_rows(t); row++)
        if (table_count_at(t, row, lines) == line &&
            strcmp(table_text_at(t, row, files), file) == 0)
            return row;
    return NO_ROW;
}

const char *source_line(view *v, const char *file, uint64_t line) {
    const table *source = view_table(v, "source");
    size_t row = find_line(source, file, line);
    return row == NO_ROW ? NULL : table_text(source, row, "text");
}

static const char *anchor(const listing *l, const char *kind, size_t row) {
    return view_format(l->page->view, "kernel%zu-%s%zu", l->kernel + 1, kind, row + 1);
}

const char *finding_anchor(page *p, size_t finding) {
    const table *t = p->findings;
    size_t kernel = view_kernel_row(p->view, table_text(t, finding, "kernel"));
    if (!kernel_has_section(p, kernel))
        return NULL;
    listing l = listing_of(p, kernel);
    size_t line =
        find_line(l.lines, table_text(t, finding, "file"), table_count(t, finding, "line"));
    size_t pc = find_count(l.pcs, "pc", table_cell(t, finding, table_column(t, "pc")).count);
    if (line != NO_ROW)
        return anchor(&l, "line", line);
    return pc < MOST_ROWS ? anchor(&l, "pc", pc) : view_format(p->view, "kernel%zu", kernel + 1);
}

// The findings on the line or PC of `row`, which agree with it in all of `keys`.
static const char *callout(const listing *l, const table *t, size_t row, const char *const *keys) {
    view *v = l->page->view;
    const table *findings = l->page->findings;
    const char *text = NULL;
    for (size_t i = 0; i < MIN(table_rows(findings), MOST_FINDINGS); i++) {
        if (strcmp(table_text(findings, i, "kernel"), l->name) != 0 ||
            strcmp(row_label(v, findings, i, keys), row_label(v, t, row, keys)) != 0)
            continue;
        text = view_format(v, "%s%sFinding %zu: %s. %s", text ? text : "", text ? "\n" : "", i + 1,
                           table_text(findings, i, "finding"), table_text(findings, i, "change"));
    }
    return text;
}

static void put_divergence(table *t, const table *from, size_t row) {
    table_put_real(t, row == NO_ROW ? NAN : table_real(from, row, "active_lanes"));
    table_put_text(t, row == NO_ROW ? NULL : table_text(from, row, "pattern"));
}

typedef VECTOR(row_extras) extras_list;

static void put_line(const listing *l, table *t, extras_list *extras, const char *file,
                     uint64_t line) {
    view *v = l->page->view;
    size_t row = find_line(l->lines, file, line);
    put_metrics(v, t, metrics, l->lines, row);
    put_divergence(t, l->line_divergence, find_line(l->line_divergence, file, line));
    table_put_count(t, line);
    table_put_text(t, source_line(v, file, line));
    size_t above = extras->count;
    row_extras own = {.after_gap = above && table_count(t, above - 1, "line") + 1 != line};
    if (row != NO_ROW) {
        own.id = anchor(l, "line", row);
        own.callout = callout(l, l->lines, row, NAMES("file", "line"));
    }
    VECTOR_PUSH(*extras, own);
}

static void write_file(const listing *l, const char *file) {
    view *v = l->page->view;
    const table *own = where_text(v, l->lines, "file", file);
    table *t = view_new_table(v);
    add_metric_columns(t, metrics);
    table_add_columns(t, divergence_columns, COUNT_OF(divergence_columns));
    table_add_column(t, (column){"line", .type = COLUMN_COUNT, .flags = COLUMN_ID});
    table_add_column(t, (column){"source", .type = COLUMN_TEXT, .flags = COLUMN_PROSE});
    extras_list extras = {0};
    uint64_t next = 1, context = table_rows(own) > MOST_ROWS / 10 ? 0 : PAGE_SOURCE_CONTEXT;
    for (size_t row = 0; row < table_rows(own); row++) {
        uint64_t busy = table_count(own, row, "line");
        for (next = MAX(next, busy - MIN(busy, context)); busy && next <= busy + context; next++)
            if (find_line(own, file, next) != NO_ROW || source_line(v, file, next))
                put_line(l, t, &extras, file, next);
    }
    if (extras.count) {
        html(l->page, "<h3>Source <span class=path>%s</span></h3>\n", file);
        html_table(l->page, t, "source", extras.items);
    }
    free(extras.items);
}

static void write_pcs(const listing *l) {
    view *v = l->page->view;
    table *t = view_new_table(v);
    table_add_column(t, (column){"PC", .type = COLUMN_ADDRESS});
    table_add_column(t, (column){"opcode", .type = COLUMN_TEXT, .flags = COLUMN_OPTIONAL});
    table_add_column(t, (column){"line", .type = COLUMN_TEXT, .flags = COLUMN_OPTIONAL});
    add_metric_columns(t, metrics);
    table_add_columns(t, divergence_columns, COUNT_OF(divergence_columns));
    row_extras *extras = NEW(row_extras, table_rows(l->pcs));
    for (size_t row = 0; row < table_rows(l->pcs); row++) {
        cell pc = table_cell(l->pcs, row, table_column(l->pcs, "pc"));
        bool has_line = table_count(l->pcs, row, "line");
        table_put_cell(t, pc);
        table_put_text(t, table_text(l->pcs, row, "opcode"));
        table_put_text(t, has_line ? place_text(v, l->pcs, row) : NULL);
        put_metrics(v, t, metrics, l->pcs, row);
        put_divergence(t, l->pc_divergence,
                       cell_is_blank(pc) ? NO_ROW : find_count(l->pc_divergence, "pc", pc.count));
        extras[row].id = anchor(l, "pc", row);
        extras[row].callout = has_line ? NULL : callout(l, l->pcs, row, NAMES("pc"));
    }
    html_table(l->page, t, "pcs", extras);
    free(extras);
}

void write_source(page *p, size_t kernel) {
    listing l = listing_of(p, kernel);
    if (!has_counters(l.lines))
        return;
    table *files = sum_by(p->view, l.lines, NAMES("file"));
    table_sort(files, "l2_read_sectors", true);
    for (size_t row = 0; row < table_rows(files); row++)
        write_file(&l, table_text(files, row, "file"));
    if (table_rows(l.pcs) == 0)
        return;
    if (column_max(l.lines, "line") > 0)
        html(p, "<details><summary>By instruction</summary>");
    else
        html(p, "<h3>Instructions</h3><p class=aside>The trace has no source lines for this "
                "kernel. To get them, compile with <code>-lineinfo</code> and capture it.</p>");
    write_pcs(&l);
    if (column_max(l.lines, "line") > 0)
        html(p, "</details>\n");
}
