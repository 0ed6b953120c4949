#include "analyzer/counts/analyze.h"

enum { TEXT_ROWS = 1000 };

static const struct {
    const char *name, *title;
} tables[GROUPINGS] = {
    {"launches", "By launch"},   {"kernels", "By kernel"}, {"pcs", "By instruction"},
    {"lines", "By source line"}, {"arrays", "By array"},   {"sms", "By SM"},
    {"blocks", "By block"},      {"time", "Over time"},
};

static bool has_lines(const tally *t) {
    for (size_t i = 0; i < t->groups.count; i++)
        if (t->groups.items[i].site->line)
            return true;
    return false;
}

bool analyze(const scenario *s, const policy_pair *pair, grouping by, results *r, ws_error *error) {
    tally t;
    bool ok = tally_replay(&s->setup, pair, 1, by, r, &t, error);
    if (ok) {
        table *out = results_add_table(r, tables[by].name, tables[by].title);
        out->text_rows = TEXT_ROWS;
        add_result_columns(out, by);
        for (size_t i = 0; i < t.groups.count; i++)
            put_result(out, s, pair, &t, &t.groups.items[i], tally_at(&t, i, 0), NAN);
        if (t.groups.count > 1) {
            tally_cell total = tally_total(&t, 0);
            table_begin_total(out);
            put_result(out, s, pair, &t, NULL, &total, NAN);
        }
        if (by == BY_LINE && !has_lines(&t))
            results_note(r, "The trace has no source lines: capture a program that was built with "
                            "-lineinfo, or use --by pc.");
        results_set(r, "policy", "%s", l1_policy_text(s->setup.gpu, pair));
        results_set(r, "l2_policy", "%s", l2_policy_text(s->setup.gpu, pair));
    }
    tally_free(&t);
    return ok;
}
