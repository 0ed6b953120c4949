// Ranks the findings, and lays them out.
#include "analyzer/advice/advise.h"

#include "analyzer/advice/inquiry.h"
#include "analyzer/divergence/names.h"
#include "base/demangle.h"

enum { TEXT_FINDINGS = 5, NAME_WIDTH = 88 };

static const column columns[] = {
    {"rank", NULL, "", "1 saves the most of the whole trace's cost", COLUMN_COUNT, COLUMN_ID},
    {"kernel", NULL, "", "The kernel's name", COLUMN_TEXT, COLUMN_KERNEL},
    {"pc", "PC", "", "The instruction to look at first", COLUMN_ADDRESS, 0},
    {"file", NULL, "", "Its source file", COLUMN_TEXT, 0},
    {"line", NULL, "", "Its line in that file", COLUMN_COUNT, COLUMN_ID},
    {"array", NULL, "", "The array that it accesses", COLUMN_TEXT, 0},
    {"finding", NULL, "", "What is wrong", COLUMN_TEXT, 0},
    {"evidence", NULL, "", "What the trace shows", COLUMN_TEXT, COLUMN_PROSE},
    {"change", NULL, "", "What to do about it", COLUMN_TEXT, COLUMN_PROSE},
    {"saving", NULL, "", "The share of its kernel's cost that the change saves", COLUMN_RATIO, 0},
    {"overall_saving", "overall saving", "", "The same of all selected launches", COLUMN_RATIO, 0},
    {"basis", NULL, "", "replayed with a what-if, or computed against the ideal", COLUMN_TEXT, 0},
    {"what_if", "what if", "", "The what-if that was replayed", COLUMN_TEXT, 0},
};

static bool share_a_site(const suspect *a, const suspect *b) {
    for (size_t i = 0; i < a->sites.count; i++)
        for (size_t k = 0; k < b->sites.count; k++)
            if (a->sites.items[i] == b->sites.items[k])
                return true;
    return false;
}

// Evening out a loop changes every request in it. That comes first, unless the other change saves
// more; or three times as much, where its saving is only a bound.
static bool is_overtaken(const inquiry *q, const finding *f) {
    for (const finding *l = q->findings.items; l < q->findings.items + q->findings.count; l++)
        if (l != f && l->evidence.fault == UNEVEN_LOOP && l->kernel == f->kernel &&
            f->evidence.fault != CONTENDED_ATOMIC && is_worthwhile(q, l, l->saving) &&
            l->saving * (f->remedy ? 1 : 3) >= f->saving && share_a_site(l->first, f->first))
            return true;
    return false;
}

static int best_first(const void *left, const void *right) {
    const finding *a = *(const finding *const *)left, *b = *(const finding *const *)right;
    return a->saving != b->saving ? ORDER_OF(b->saving, a->saving) : ORDER_OF(a, b);
}

static const char *array_of(const inquiry *q, const evidence *e) {
    if (e->site->space != WS_GLOBAL && e->fault != UNEVEN_LOOP)
        return e->site->space == WS_LOCAL ? "(local memory)" : "(shared memory)";
    return e->array == NO_ARRAY ? NULL : array_name(q->arrays, e->array);
}

static void put_finding(table *out, const replay_setup *setup, const inquiry *q, const finding *f) {
    const evidence *e = &f->evidence;
    double all = 0;
    for (size_t k = 0; k < q->kernel_costs.count; k++)
        all += q->kernel_costs.items[k];
    table_put_count(out, table_rows(out) + 1);
    table_put_text(out, q->kernels.names.items[f->kernel]);
    table_put_count(out, site_pc(e->site, &setup->trace->launches.items[e->launch].info));
    table_put_text(out, e->site->file);
    table_put_count(out, e->site->line ? e->site->line : BLANK_COUNT);
    table_put_text(out, array_of(q, e));
    put_wording(out, e, setup->gpu);
    table_put_ratio(out, f->saving, q->kernel_costs.items[f->kernel]);
    table_put_ratio(out, f->saving, all);
    table_put_text(out, f->remedy ? "replayed" : "computed");
    table_put_text(out, f->remedy);
}

// NULL unless the trace has the text.
static char *source_line(const trace *t, const ws_site *site) {
    for (size_t i = 0; site->file && site->line && i < t->sources.count; i++) {
        const char *text = t->sources.items[i].text;
        if (strcmp(t->sources.items[i].file, site->file) != 0)
            continue;
        for (uint32_t line = 1; line < site->line && *text; line++)
            text = strchrnul(text, '\n') + (strchr(text, '\n') != NULL);
        text += strspn(text, " \t");
        return text_format("%.*s", (int)strcspn(text, "\r\n"), text);
    }
    return NULL;
}

static void put_saving(table *view, const table *findings, size_t row, bool several_kernels) {
    const char *what_if = table_text(findings, row, "what_if");
    char *overall = text_format(" and %s of the trace's",
                                number_percent(table_real(findings, row, "overall_saving")).text);
    table_put_format(
        view, "%s of the kernel's memory cost%s (%s%s)",
        number_percent(table_real(findings, row, "saving")).text, several_kernels ? overall : "",
        *what_if ? "replayed with the what-if " : "computed against the ideal", what_if);
    free(overall);
}

static void add_view(const trace *t, const inquiry *q, const finding *f, const table *findings,
                     size_t row, results *r) {
    static const char *const headings[] = {"   source", "   kernel", "   array",
                                           "   why",    "   change", "   saves"};
    const evidence *e = &f->evidence;
    short_text place = site_place(e->site, &t->launches.items[e->launch].info);
    char *kernel = short_name(table_text(findings, row, "kernel"), NAME_WIDTH);
    char *title = text_format("%zu. %s%s%s", row + 1, table_text(findings, row, "finding"),
                              place.text[0] ? " at " : "", place.text);
    char *source = source_line(t, e->site);
    table *view = results_add_table(r, "findings", title);
    view->flags = TABLE_TEXT_ONLY | TABLE_VERTICAL;
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add_column(view, (column){headings[i], .type = COLUMN_TEXT, .flags = COLUMN_PROSE});
    table_put_text(view, source);
    table_put_text(view, kernel);
    table_put_text(view, e->site->space == WS_GLOBAL ? table_text(findings, row, "array") : NULL);
    table_put_text(view, table_text(findings, row, "evidence"));
    table_put_text(view, table_text(findings, row, "change"));
    put_saving(view, findings, row, q->kernel_costs.count > 1);
    free(source);
    free(title);
    free(kernel);
}

static void report(const replay_setup *setup, const inquiry *q, results *r) {
    VECTOR(const finding *) ranked = {0};
    for (const finding *f = q->findings.items; f < q->findings.items + q->findings.count; f++)
        if (is_worthwhile(q, f, f->saving) && !is_overtaken(q, f))
            VECTOR_PUSH(ranked, f);
    VECTOR_SORT(ranked, best_first);
    table *out = results_add_table(r, "findings", "Changes that would save 2% of a kernel's cost");
    out->flags = ranked.count ? TABLE_DATA_ONLY | TABLE_VERTICAL : 0;
    table_add_columns(out, columns, COUNT_OF(columns));
    for (size_t i = 0; i < ranked.count; i++)
        put_finding(out, setup, q, ranked.items[i]);
    for (size_t i = 0; i < MIN(ranked.count, TEXT_FINDINGS); i++)
        add_view(setup->trace, q, ranked.items[i], out, i, r);
    if (ranked.count > TEXT_FINDINGS)
        results_note(r, "There are %zu findings: --table findings shows them all.", ranked.count);
    if (ranked.count)
        results_note(r, "Cost is the cycles that the SMs' memory pipes, L2 and DRAM are busy, "
                        "added up. It ranks changes, and is not run time.");
    free(ranked.items);
}

bool advise(const replay_setup *setup, const policy_pair *pair, results *r, ws_error *error) {
    inquiry q;
    bool ok = inquire(setup, pair, r, &q, error);
    if (ok)
        report(setup, &q, r);
    inquiry_free(&q);
    return ok;
}
