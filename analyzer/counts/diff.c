#include "analyzer/counts/diff.h"

#include "analyzer/counts/tally_table.h"
#include "base/demangle.h"
#include "base/hash.h"
#include "base/number.h"

#include <assert.h>

enum { SIDES = 2, MOST_METRICS = 64, TEXT_ROWS = 60, WHOLE_NAME = 1000 };
#define NO_KERNEL SIZE_MAX

typedef struct {
    const char *name;
    char *bare_name; // without its arguments
    double values[MOST_METRICS];
    size_t partner; // on the other side
} kernel_sums;

typedef struct {
    VECTOR(kernel_sums) kernels;
    kernel_sums total;
} side;

typedef struct {
    table *metrics, *view;
    side sides[SIDES];
} differ;

static const struct {
    const char *rate, *part, *whole;
} rates[] = {{"l1_load_miss_rate", "l1_load_misses", "load_sectors"},
             {"l2_read_hit_rate", "l2_read_hits", "l2_read_sectors"}};

table *diff_metrics(void) {
    table *t = table_new("", "");
    counters_add_columns(t);
    table_add_column(t, est_cycles_column);
    assert(t->columns.count <= MOST_METRICS);
    return t;
}

static const table *counter_table(const results *r) {
    static const char *const names[] = {"kernels", "launches", "compare", "pcs", "lines",
                                        "arrays",  "blocks",   "time",    "sms"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const table *t = results_table(r, names[i]);
        if (t && table_column(t, "kernel") != NO_COLUMN &&
            table_column(t, "load_sectors") != NO_COLUMN)
            return t;
    }
    return NULL;
}

// Of several combinations, the first stands for the result.
static bool is_first_combination(const table *t, size_t row) {
    static const char *const keys[] = {"policy", "l2_policy", "schedule", "what_if"};
    bool same = true;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        same &= strcmp(table_text(t, row, keys[i]), table_text(t, 0, keys[i])) == 0;
    return same;
}

static void work_out_rates(const table *metrics, double *values) {
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        values[table_column(metrics, rates[i].rate)] =
            values[table_column(metrics, rates[i].part)] /
            values[table_column(metrics, rates[i].whole)];
}

static void sum_kernels(const table *metrics, const table *t, side *s) {
    size_t from[MOST_METRICS] = {0};
    for (size_t m = 0; m < metrics->columns.count; m++)
        from[m] = table_column(t, metrics->columns.items[m].name);
    if (table_column(t, "sm") != NO_COLUMN) // SMs run side by side
        from[table_column(metrics, est_cycles_column.name)] = NO_COLUMN;
    text_map *places = kh_init(texts);
    for (size_t row = 0; row < table_rows(t) && is_first_combination(t, row); row++) {
        const char *name = table_text(t, row, "kernel");
        uint64_t *place = text_map_at(places, name);
        if (!*place) {
            VECTOR_PUSH(s->kernels,
                        (kernel_sums){name, short_name(name, WHOLE_NAME), .partner = NO_KERNEL});
            *place = s->kernels.count;
        }
        for (size_t m = 0; m < metrics->columns.count; m++) {
            s->kernels.items[*place - 1].values[m] += table_real_at(t, row, from[m]);
            s->total.values[m] += table_real_at(t, row, from[m]);
        }
    }
    text_map_free(places);
    for (size_t k = 0; k < s->kernels.count; k++)
        work_out_rates(metrics, s->kernels.items[k].values);
    work_out_rates(metrics, s->total.values);
}

typedef enum { BY_WHOLE_NAME, BY_BARE_NAME, LAST_ONE_LEFT, MATCHINGS } matching;

static const char *match_key(const kernel_sums *k, matching how) {
    return how == BY_WHOLE_NAME ? k->name : how == BY_BARE_NAME ? k->bare_name : "";
}

// From each key to the place, from 1, of the one unmatched kernel that has it; 0 if several do.
static text_map *unmatched_by_key(const side *s, matching how) {
    text_map *places = kh_init(texts);
    for (size_t k = 0; k < s->kernels.count; k++) {
        const char *key = match_key(&s->kernels.items[k], how);
        if (s->kernels.items[k].partner != NO_KERNEL)
            continue;
        bool taken = kh_get(texts, places, key) != kh_end(places);
        *text_map_at(places, key) = taken ? 0 : k + 1;
    }
    return places;
}

static void match_kernels(side *a, side *b, matching how, results *r) {
    text_map *in_a = unmatched_by_key(a, how), *in_b = unmatched_by_key(b, how);
    for (size_t k = 0; k < a->kernels.count; k++) {
        kernel_sums *own = &a->kernels.items[k];
        uint64_t place = *text_map_at(in_b, match_key(own, how));
        if (!place || *text_map_at(in_a, match_key(own, how)) != k + 1)
            continue;
        own->partner = place - 1;
        b->kernels.items[place - 1].partner = k;
        if (how == LAST_ONE_LEFT)
            results_note(r, "%s in A is compared with %s in B: neither has a namesake.",
                         own->bare_name, b->kernels.items[place - 1].bare_name);
    }
    text_map_free(in_a);
    text_map_free(in_b);
}

static void put_shown_value(table *view, const column *metric, double value) {
    number_text text =
        metric->type == COLUMN_RATIO ? number_percent(value) : number_fixed(value, 0);
    table_put_format(view, "%15s", isnan(value) ? "-" : text.text);
}

// The text leaves out what has not changed, and what only breaks down another metric.
static bool is_shown(const column *metric, double a, double b) {
    static const char *const also[] = {"_requests",    "_wavefronts",    "store_sectors",
                                       "load_sectors", "atomic_sectors", "write_sectors"};
    bool main = !(metric->flags & COLUMN_DATA_ONLY);
    for (size_t i = 0; i < COUNT_OF(also); i++)
        main |= strstr(metric->name, also[i]) != NULL;
    return main && a != b && fmax(a, b) > 0 && strcmp(metric->name, "l2_atomic_sectors") != 0;
}

// Either side may be NULL.
static void put_pair(differ *d, table *out, const char *kernel, const kernel_sums *a,
                     const kernel_sums *b, bool shown) {
    for (size_t m = 0; m < d->metrics->columns.count; m++) {
        const column *metric = &d->metrics->columns.items[m];
        double from = a ? a->values[m] : NAN, to = b ? b->values[m] : NAN;
        table_put_text(out, kernel);
        table_put_text(out, metric->name);
        table_put_real(out, from);
        table_put_real(out, to);
        table_put_real(out, relative_change(from, to));
        if (!shown || !is_shown(metric, from, to))
            continue;
        table_put_text(d->view, kernel);
        table_put_text(d->view, metric->name);
        put_shown_value(d->view, metric, from);
        put_shown_value(d->view, metric, to);
        table_put_real(d->view, relative_change(from, to));
    }
}

static table *add_table(results *r, const char *name, const char *title, unsigned flags) {
    bool view = flags & TABLE_TEXT_ONLY;
    column_type type = view ? COLUMN_TEXT : COLUMN_REAL;
    const column columns[] = {
        {"kernel", NULL, "", "The kernel's name, in A if it is there", COLUMN_TEXT, COLUMN_KERNEL},
        {"metric", NULL, "", "A column of analyze, over all the kernel's launches", COLUMN_TEXT, 0},
        {"a", view ? "              A" : "A", "", "Its value in A", type, 0},
        {"b", view ? "              B" : "B", "", "Its value in B", type, 0},
        {"change", NULL, "", "B less A, as a share of A", COLUMN_RATIO, COLUMN_CHANGE},
    };
    table *t = results_add_table(r, name, title);
    t->flags = flags;
    t->text_rows = TEXT_ROWS;
    table_add_columns(t, columns, COUNT_OF(columns));
    return t;
}

static void put_all(differ *d, results *r) {
    const side *a = &d->sides[0], *b = &d->sides[1];
    table *out = add_table(r, "diff", "By kernel", TABLE_DATA_ONLY);
    table *total = add_table(r, "diff_total", "All kernels", TABLE_DATA_ONLY);
    d->view = add_table(r, "diff", "What changed from A to B", TABLE_TEXT_ONLY);
    put_pair(d, total, "(all)", &a->total, &b->total, a->kernels.count > 1 || b->kernels.count > 1);
    for (const kernel_sums *k = a->kernels.items; k < a->kernels.items + a->kernels.count; k++)
        put_pair(d, out, k->name, k, k->partner == NO_KERNEL ? NULL : &b->kernels.items[k->partner],
                 true);
    for (const kernel_sums *k = b->kernels.items; k < b->kernels.items + b->kernels.count; k++)
        if (k->partner == NO_KERNEL)
            put_pair(d, out, k->name, NULL, k, true);
}

// Of many, the first few are enough to show that the models differ.
static void note_settings(const results *a, const results *b, results *r) {
    enum { MOST_NOTED = 4 };
    size_t noted = 0;
    for (size_t i = 0; i < a->settings.count && noted < MOST_NOTED; i++) {
        const results_setting *own = &a->settings.items[i];
        const char *other = results_get(b, own->key);
        if (!other || strcmp(own->value, other) == 0)
            continue;
        results_note(r, "The setting %s differs: %s in A, %s in B.", own->key, own->value, other);
        noted++;
    }
}

static void note_side(const results *own, const results *other, char letter, results *r) {
    for (size_t i = 0; i < own->notes.count; i++) {
        bool in_both = false;
        for (size_t k = 0; k < other->notes.count; k++)
            in_both |= strcmp(own->notes.items[i], other->notes.items[k]) == 0;
        if (in_both)
            results_note(r, "%s", own->notes.items[i]);
        else
            results_note(r, "%c: %s", letter, own->notes.items[i]);
    }
}

bool diff(const results *const sides[2], const char *const names[2], results *r, ws_error *error) {
    for (size_t i = 0; i < SIDES; i++)
        if (!counter_table(sides[i]))
            return FAIL(error,
                        "%s holds the results of `%s`, with no counters by kernel: save "
                        "those of analyze, compare or report",
                        names[i], sides[i]->command);
    differ d = {.metrics = diff_metrics()};
    for (size_t i = 0; i < SIDES; i++) {
        char letter = (char)('A' + i);
        sum_kernels(d.metrics, counter_table(sides[i]), &d.sides[i]);
        results_set(r, i ? "b" : "a", "%s", names[i]);
        note_side(sides[i], sides[!i], letter, r);
        if (strcmp(counter_table(sides[i])->name, "compare") == 0)
            results_note(r, "%c holds several combinations: the first is used.", letter);
    }
    note_settings(sides[0], sides[1], r);
    for (matching how = BY_WHOLE_NAME; how < MATCHINGS; how++)
        match_kernels(&d.sides[0], &d.sides[1], how, r);
    put_all(&d, r);
    for (side *s = d.sides; s < d.sides + SIDES; s++) {
        for (size_t k = 0; k < s->kernels.count; k++)
            free(s->kernels.items[k].bare_name);
        free(s->kernels.items);
    }
    table_free(d.metrics);
    return true;
}
