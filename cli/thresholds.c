#include "cli/thresholds.h"

#include "base/cell_text.h"
#include "base/demangle.h"
#include "base/suggest.h"
#include "cli/command.h"

#include <strings.h>

enum { OPTION_FAIL_IF = 0x100, MOST_REPORTED = 10, NAME_WIDTH = 40 };

static const struct argp_option option_list[] = {
    {"fail-if", OPTION_FAIL_IF, "'COLUMN>VALUE'", 0,
     "Exit with status 1 if this holds in any row; also <, >=, <=, == and !=. May be repeated", 0},
    {0},
};

static bool parse_limit(const char *text, threshold *t, ws_error *error) {
    const char *percent = strchrnul(text, '%');
    t->is_percentage = *percent && !percent[1 + strspn(percent + 1, " ")];
    char *number = text_format("%.*s", t->is_percentage ? (int)(percent - text) : -1, text);
    bool ok = parse_real(number, &t->limit, error);
    t->limit /= t->is_percentage ? 100 : 1;
    free(number);
    return ok;
}

static bool parse_threshold(const char *text, threshold *t, ws_error *error) {
    static const char *const comparisons[] = {">=", "<=", "==", "!=", ">", "<"};
    const char *name = text + strspn(text, " "), *rest = name + strcspn(name, " <>=!");
    *t = (threshold){text, .column = text_format("%.*s", (int)(rest - name), name)};
    rest += strspn(rest, " ");
    for (size_t i = 0; *t->column && i < COUNT_OF(comparisons); i++) {
        const char *sign = comparisons[i];
        if (strncmp(rest, sign, strlen(sign)) != 0)
            continue;
        t->if_less = *sign == '<' || *sign == '!';
        t->if_greater = *sign == '>' || *sign == '!';
        t->if_equal = sign[1] && *sign != '!';
        return parse_limit(rest + strlen(sign), t, error);
    }
    return FAIL(error, "expected a column, a comparison and a number, in quotes to keep the shell "
                       "from redirecting: 'l1_load_miss_rate>0.4'");
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    if (key != OPTION_FAIL_IF)
        return ARGP_ERR_UNKNOWN;
    threshold_list *list = state->input;
    VECTOR_PUSH(*list, (threshold){0});
    ws_error error;
    if (!parse_threshold(argument, &list->items[list->count - 1], &error))
        argp_failure(state, STATUS_FAILED, 0, "--fail-if '%s': %s", argument, error.message);
    return 0;
}

const struct argp thresholds_argp = {.options = option_list, .parser = parse_option};

void thresholds_free(threshold_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].column);
    free(list->items);
}

bool threshold_is_crossed(const threshold *t, double value) {
    return (t->if_less && value < t->limit) || (t->if_equal && value == t->limit) ||
           (t->if_greater && value > t->limit);
}

static size_t numeric_column(const table *t, const char *name) {
    for (size_t at = 0; !(t->flags & TABLE_TEXT_ONLY) && at < t->columns.count; at++)
        if (t->columns.items[at].type != COLUMN_TEXT &&
            strcasecmp(t->columns.items[at].name, name) == 0)
            return at;
    return NO_COLUMN;
}

static const table *table_with(const results *r, const char *name, const char *asked, size_t *at) {
    const table *found = NULL;
    for (size_t i = 0; i < r->tables.count; i++) {
        const table *t = r->tables.items[i];
        size_t own = numeric_column(t, name);
        if (own != NO_COLUMN && (!found || (asked && strcasecmp(t->name, asked) == 0))) {
            found = t;
            *at = own;
        }
    }
    return found;
}

static bool fail_no_column(const char *name, const results *r, ws_error *error) {
    VECTOR(const char *) names = {0};
    const table *t = r->tables.count ? r->tables.items[0] : NULL;
    for (size_t at = 0; t && at < t->columns.count; at++)
        if (t->columns.items[at].type != COLUMN_TEXT)
            VECTOR_PUSH(names, t->columns.items[at].name);
    fail_unknown(error, "numeric column", name, names.items, names.count);
    free(names.items);
    return false;
}

// A limit in the wrong unit would always or never be crossed.
static bool check_threshold(const threshold *t, const results *r, const char *asked,
                            ws_error *error) {
    size_t at = 0;
    const table *found = table_with(r, t->column, asked, &at);
    if (!found)
        return fail_no_column(t->column, r, error);
    bool is_ratio = found->columns.items[at].type == COLUMN_RATIO;
    if (t->is_percentage && !is_ratio)
        return FAIL(error, "%s is not a share: `warpsight diff` takes changes in percent",
                    t->column);
    if (is_ratio && !t->is_percentage && t->limit > 1)
        return FAIL(error, "%s is a share of 1: write %g%% or %g", t->column, t->limit,
                    t->limit / 100);
    return true;
}

bool thresholds_check(const threshold_list *list, const results *r, const char *asked,
                      ws_error *error) {
    for (const threshold *t = list->items; t < list->items + list->count; t++)
        if (!check_threshold(t, r, asked, error))
            return FAIL_IN(error, "--fail-if '%s'", t->text);
    return true;
}

// The row is known by the names and numbers that come before its first measure.
static void report_row(const threshold *crossed, const table *t, size_t row, size_t at) {
    fprintf(stderr, "warpsight: %s: it is %s for", crossed->text,
            cell_exact_text(&t->columns.items[at], table_cell(t, row, at)).text);
    const char *separator = " ";
    for (size_t key = 0; key < at; key++) {
        const column *c = &t->columns.items[key];
        cell value = table_cell(t, row, key);
        bool is_name = c->type == COLUMN_TEXT || c->type == COLUMN_ADDRESS || c->flags & COLUMN_ID;
        if (!is_name || cell_is_blank(value) || c->flags & COLUMN_PROSE)
            continue;
        char *name = c->flags & COLUMN_KERNEL ? short_name(value.text, NAME_WIDTH) : NULL;
        text_print(stderr, "%s%s %s", separator, c->name,
                   name                     ? name
                   : c->type == COLUMN_TEXT ? value.text
                                            : cell_exact_text(c, value).text);
        separator = ", ";
        free(name);
    }
    fputc('\n', stderr);
}

bool thresholds_report(const threshold_list *list, const results *r, const char *asked) {
    size_t crossings = 0, at = 0;
    fflush(stdout);
    for (const threshold *limit = list->items; limit < list->items + list->count; limit++) {
        const table *t = table_with(r, limit->column, asked, &at);
        for (size_t row = 0; t && row < table_rows(t); row++)
            if (threshold_is_crossed(limit, table_real_at(t, row, at)) &&
                crossings++ < MOST_REPORTED)
                report_row(limit, t, row, at);
    }
    if (crossings > MOST_REPORTED)
        fprintf(stderr, "warpsight: and %zu more\n", crossings - MOST_REPORTED);
    return crossings;
}
