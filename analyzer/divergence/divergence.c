// The survey as tables, and as a short text.
#include "analyzer/divergence/divergence.h"

#include "analyzer/counts/tally_table.h"
#include "analyzer/divergence/names.h"
#include "analyzer/divergence/survey.h"
#include "base/demangle.h"
#include "base/sort.h"

enum { VIEW_ROWS = 12, ACCESS_ROWS = 8, DETAILED_KERNELS = 3, NAME_WIDTH = 56 };
// A source line's accesses of one kind to one array; without lines, an instruction's.
#define BY_ACCESS GROUPINGS

typedef struct {
    survey survey;
    results *results;
    uint64_t sector_bytes;
} tabulator;

static int order_of_texts(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "");
}

static int order_of_sites(const ws_site *a, const ws_site *b, grouping by) {
    if (by == BY_PC || (by == BY_ACCESS && !a->line && !b->line))
        return a->pc != b->pc ? ORDER_OF(a->pc, b->pc) : order_of_texts(a->opcode, b->opcode);
    return a->line != b->line ? ORDER_OF(a->line, b->line) : order_of_texts(a->file, b->file);
}

static int order_of_rows(const void *left, const void *right, void *context) {
    const survey_row *a = left, *b = right;
    grouping by = *(const grouping *)context;
    int order = ORDER_OF(a->kernel, b->kernel);
    if (!order && by != BY_KERNEL && by != BY_ARRAY)
        order = order_of_sites(a->group.site, b->group.site, by);
    if (!order && by == BY_ACCESS)
        order = ORDER_OF(a->group.site->kind, b->group.site->kind);
    if (!order && (by == BY_ARRAY || by == BY_ACCESS))
        order = ORDER_OF(a->group.number, b->group.number);
    return order;
}

static row_list sum_rows(const row_list *rows, grouping by) {
    row_list sums = {NEW(survey_row, rows->count), 0, rows->count};
    for (size_t i = 0; i < rows->count; i++)
        sums.items[i] = rows->items[i];
    qsort_r(sums.items, rows->count, sizeof(survey_row), order_of_rows, &by);
    for (size_t i = 0; i < rows->count; i++) {
        if (sums.count && !order_of_rows(&sums.items[sums.count - 1], &sums.items[i], &by))
            survey_row_add(&sums.items[sums.count - 1], &sums.items[i]);
        else
            sums.items[sums.count++] = sums.items[i];
    }
    return sums;
}

static void fill_table(tabulator *t, table *out, grouping by) {
    survey *s = &t->survey;
    measure_view view = by <= BY_KERNEL ? VIEW_LAUNCHES : VIEW_ACCESSES;
    row_list rows =
        by == BY_LAUNCH ? s->launches : sum_rows(by == BY_KERNEL ? &s->launches : &s->uses, by);
    s->names.by = by;
    add_group_columns(out, by);
    add_measure_columns(out, view);
    for (size_t i = 0; i < rows.count; i++) {
        put_group(out, &s->names, &rows.items[i].group);
        put_measures(out, view, &rows.items[i], t->sector_bytes);
    }
    if (by != BY_LAUNCH)
        free(rows.items);
}

static table *add_table(tabulator *t, const char *name, const char *title, unsigned flags) {
    table *out = results_add_table(t->results, name, title);
    out->flags = flags;
    out->text_rows = VIEW_ROWS;
    return out;
}

static bool belongs_to_view(const survey_row *row, measure_view view) {
    if (view == VIEW_ATOMICS)
        return row->totals.counts.atomic_lanes;
    return (row->group.site->space == WS_SMEM) == (view == VIEW_SMEM);
}

static void put_access(const tabulator *t, table *out, const tally_group *group) {
    const char *verb = site_verb(group->site);
    if (group->site->space == WS_GLOBAL)
        table_put_format(out, "%s %s", verb,
                         array_name(t->survey.names.arrays, (uint32_t)group->number));
    else
        table_put_format(out, "%s %s", group->site->space == WS_LOCAL ? "local" : "shared", verb);
}

static void add_view(tabulator *t, const row_list *accesses, size_t kernel, measure_view view,
                     const char *subject) {
    table *out = NULL;
    for (const survey_row *row = accesses->items; row < accesses->items + accesses->count; row++) {
        if (row->kernel != kernel || !belongs_to_view(row, view))
            continue;
        if (!out) {
            char *name = short_name(row->group.kernel, NAME_WIDTH);
            char *title = text_format("%s: %s", name, subject);
            out = add_table(t, "divergence_pcs", title, TABLE_TEXT_ONLY);
            out->text_rows = ACCESS_ROWS;
            table_add_column(out, (column){"where", NULL, "", "", COLUMN_TEXT, COLUMN_OPTIONAL});
            table_add_column(out, (column){"access", NULL, "", "", COLUMN_TEXT, 0});
            add_measure_columns(out, view);
            free(title);
            free(name);
        }
        const ws_launch *launch = &t->survey.names.trace->launches.items[row->group.launch].info;
        table_put_text(out, site_place(row->group.site, launch).text);
        put_access(t, out, &row->group);
        put_measures(out, view, row, t->sector_bytes);
    }
}

static int most_wasteful_first(const void *left, const void *right) {
    const access_counts *a = &((const survey_row *)left)->totals.counts,
                        *b = &((const survey_row *)right)->totals.counts;
    if (excess_of(a) != excess_of(b))
        return ORDER_OF(excess_of(b), excess_of(a));
    return ORDER_OF(b->sectors + b->wavefronts, a->sectors + a->wavefronts);
}

static void add_access_views(tabulator *t) {
    row_list kernels = sum_rows(&t->survey.launches, BY_KERNEL);
    row_list accesses = sum_rows(&t->survey.uses, BY_ACCESS);
    VECTOR_SORT(kernels, most_wasteful_first);
    VECTOR_SORT(accesses, most_wasteful_first);
    for (size_t i = 0; i < MIN(kernels.count, DETAILED_KERNELS); i++) {
        size_t kernel = kernels.items[i].kernel;
        add_view(t, &accesses, kernel, VIEW_ACCESSES, "global and local memory, most waste first");
        add_view(t, &accesses, kernel, VIEW_SMEM, "shared memory, most conflicts first");
        add_view(t, &accesses, kernel, VIEW_ATOMICS, "atomics");
    }
    if (kernels.count > DETAILED_KERNELS)
        results_note(t->results,
                     "The text of `divergence` details the %d kernels that waste most; --kernel "
                     "chooses others.",
                     DETAILED_KERNELS);
    free(kernels.items);
    free(accesses.items);
}

static void add_balance_view(tabulator *t, const table *summary, const char *key) {
    static const char *const headings[][2] = {{"loop_balance", "lanes in a loop"},
                                              {"warp_balance", "warps in a block"},
                                              {"block_balance", "blocks"}};
    table *out =
        add_table(t, summary->name, "Balance: the mean's work over the busiest's", TABLE_TEXT_ONLY);
    size_t from[] = {table_column(summary, key), table_column(summary, "kernel"), 0, 0, 0};
    table_add_column(out, summary->columns.items[from[0]]);
    table_add_column(out, summary->columns.items[from[1]]);
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        from[2 + i] = table_column(summary, headings[i][0]);
        table_add_column(out, (column){headings[i][1], .type = COLUMN_RATIO});
    }
    for (size_t row = 0; row < table_rows(summary); row++)
        for (size_t i = 0; i < COUNT_OF(from); i++)
            table_put_cell(out, table_cell(summary, row, from[i]));
}

static int most_uneven_first(const void *left, const void *right) {
    const survey_loop *a = left, *b = right;
    return a->uneven != b->uneven
               ? ORDER_OF(b->uneven, a->uneven)
               : ORDER_OF(spare_iterations(&b->counts), spare_iterations(&a->counts));
}

static void add_loops(tabulator *t) {
    static const column columns[] = {
        {"last_pc", NULL, "", "The loop's last memory instruction", COLUMN_ADDRESS,
         COLUMN_DATA_ONLY},
        {"copies", NULL, "", "Copies of its body, from unrolling", COLUMN_COUNT, COLUMN_DATA_ONLY},
        {"iterations", "warp iterations", "iterations",
         "The longest trip count among a warp's lanes, summed", COLUMN_COUNT, 0},
        {"flat_iterations", "if flattened", "iterations",
         "The same with the trips spread evenly over each warp", COLUMN_COUNT, 0},
        {"trips", NULL, "iterations", "The lanes' trip counts, summed", COLUMN_COUNT,
         COLUMN_DATA_ONLY},
        {"longest_trip", "longest trip", "iterations",
         "The highest trip count; blank where all lanes keep in step", COLUMN_COUNT, 0},
        {"loop_balance", "lanes busy", "", "The lanes' trips over those run or waited through",
         COLUMN_RATIO, 0},
    };
    survey *s = &t->survey;
    table *out = add_table(t, "loops", "Loops, most uneven first", TABLE_DATA_ONLY);
    size_t uneven = 0;
    VECTOR_SORT(s->loops, most_uneven_first);
    s->names.by = BY_PC;
    add_group_columns(out, BY_PC);
    table_add_columns(out, columns, COUNT_OF(columns));
    for (const survey_loop *l = s->loops.items; l < s->loops.items + s->loops.count; l++) {
        const trip_counts *c = &l->counts;
        uint64_t cells[] = {l->last_pc,         l->copies, c->iterations,
                            c->even_iterations, c->trips,  c->longest ? c->longest : BLANK_COUNT};
        put_group(out, &s->names, &l->group);
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            table_put_count(out, cells[i]);
        table_put_ratio(out, (double)c->trips, (double)c->slots);
        uneven += l->uneven;
    }
    out->flags = uneven ? 0 : TABLE_DATA_ONLY;
    out->text_rows = MIN(uneven, ACCESS_ROWS);
}

static table *add_histogram(tabulator *t, const char *name, const char *unit, const char *title) {
    table *out = add_table(t, name, title, TABLE_DATA_ONLY);
    const column columns[] = {
        key_columns[LAUNCH_KEY],
        key_columns[PC_KEY],
        {unit, NULL, unit, "How many a request needed", COLUMN_COUNT, 0},
        {"requests", NULL, "requests", "The global requests that needed so many", COLUMN_COUNT, 0},
    };
    table_add_columns(out, columns, COUNT_OF(columns));
    return out;
}

static const char *const size_bins[] = {"1", "2", "3-4", "5-8", "9-16", "17-32", "more"};

static void put_size_shares(table *out, const char *unit, const count_list *requests) {
    uint64_t bins[COUNT_OF(size_bins)] = {0}, all = 0;
    for (size_t size = 1; size < requests->count; size++) {
        bins[MIN(bit_length(size - 1), COUNT_OF(bins) - 1)] += requests->items[size];
        all += requests->items[size];
    }
    table_put_text(out, unit);
    for (size_t i = 0; i < COUNT_OF(bins); i++)
        table_put_ratio(out, (double)bins[i], bins[i] ? (double)all : 0);
}

static void add_size_view(tabulator *t) {
    table *out = add_table(t, "sectors", "Global requests by size", TABLE_TEXT_ONLY);
    table_add_column(out, (column){"size in", .type = COLUMN_TEXT});
    for (size_t i = 0; i < COUNT_OF(size_bins); i++)
        table_add_column(out,
                         (column){size_bins[i], .type = COLUMN_RATIO, .flags = COLUMN_OPTIONAL});
    put_size_shares(out, "sectors", &t->survey.by_sectors);
    put_size_shares(out, "lines", &t->survey.by_lines);
}

bool divergence(const replay_setup *setup, const choice *policy, results *r, ws_error *error) {
    tabulator t = {.results = r, .sector_bytes = setup->gpu->l1.cache.sector};
    table *tables[] = {
        add_table(&t, "divergence", "By launch", TABLE_DATA_ONLY),
        add_table(&t, "divergence_kernels", "By kernel", TABLE_DATA_ONLY),
        add_table(&t, "divergence_pcs", "By instruction", TABLE_DATA_ONLY),
        add_table(&t, "divergence_lines", "By source line", TABLE_DATA_ONLY),
        add_table(&t, "divergence_arrays", "By array", TABLE_DATA_ONLY),
    };
    t.survey.sectors = add_histogram(&t, "sectors", "sectors", "Requests by their sectors");
    t.survey.lines = add_histogram(&t, "request_lines", "lines", "Requests by their lines");
    bool ok = survey_run(setup, policy, r, &t.survey, error);
    if (ok) {
        for (grouping by = BY_LAUNCH; by < COUNT_OF(tables); by++)
            fill_table(&t, tables[by], by);
        bool few = t.survey.launches.count <= VIEW_ROWS;
        table *summary = tables[few ? BY_LAUNCH : BY_KERNEL];
        summary->flags = 0;
        table_sort(tables[BY_KERNEL], "sectors", true);
        add_access_views(&t);
        add_loops(&t);
        add_balance_view(&t, summary, few ? "launch" : "launches");
        if (t.survey.by_sectors.count)
            add_size_view(&t);
    }
    survey_free(&t.survey);
    return ok;
}
