#include "base/table.h"

#include "base/hash.h"
#include "base/text.h"

#include <assert.h>

const char *const column_type_names[] = {"text", "count", "real", "ratio", "address"};

// The table's own copy of `text`. There is only one, so a name in a million rows costs little.
static const char *intern(table *t, const char *text) {
    text_map *texts = t->texts;
    khint_t slot = kh_get(texts, texts, text);
    if (slot == kh_end(texts)) {
        char *copy = text_as_utf8(text);
        int is_new;
        slot = kh_put(texts, texts, copy, &is_new);
        if (!is_new)
            free(copy);
    }
    return kh_key(texts, slot);
}

table *table_new(const char *name, const char *title) {
    table *t = NEW(table, 1);
    t->texts = kh_init(texts);
    t->name = intern(t, name);
    t->title = intern(t, title ? title : "");
    return t;
}

void table_free(table *t) {
    if (!t)
        return;
    text_map_free(t->texts);
    free(t->columns.items);
    free(t->cells.items);
    free(t);
}

void table_add_column(table *t, column c) {
    assert(t->cells.count == 0);
    c.name = intern(t, c.name);
    c.heading = c.heading ? intern(t, c.heading) : c.name;
    c.unit = intern(t, c.unit ? c.unit : "");
    c.meaning = intern(t, c.meaning ? c.meaning : "");
    VECTOR_PUSH(t->columns, c);
}

void table_add_columns(table *t, const column *columns, size_t count) {
    for (size_t i = 0; i < count; i++)
        table_add_column(t, columns[i]);
}

static const column *next_column(const table *t) {
    return &t->columns.items[t->cells.count % t->columns.count];
}

void table_put_blank(table *t) {
    VECTOR_PUSH(t->cells, (cell){BLANK_COUNT});
}

void table_put_text(table *t, const char *text) {
    if (!text || !*text) {
        table_put_blank(t);
        return;
    }
    assert(next_column(t)->type == COLUMN_TEXT);
    // A name often repeats the row above, and comparing is far cheaper than hashing.
    cell above = {BLANK_COUNT};
    if (t->cells.count >= t->columns.count)
        above = t->cells.items[t->cells.count - t->columns.count];
    bool repeats = !cell_is_blank(above) && strcmp(above.text, text) == 0;
    VECTOR_PUSH(t->cells, repeats ? above : (cell){.text = intern(t, text)});
}

void table_put_format(table *t, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_utf8(format, arguments);
    va_end(arguments);
    table_put_text(t, text);
    free(text);
}

void table_put_count(table *t, uint64_t count) {
    const column *c = next_column(t);
    assert(c->type != COLUMN_TEXT);
    VECTOR_PUSH(t->cells, column_holds_reals(c) ? (cell){.real = (double)count} : (cell){count});
}

void table_put_real(table *t, double real) {
    assert(column_holds_reals(next_column(t)));
    VECTOR_PUSH(t->cells, isfinite(real) ? (cell){.real = real} : (cell){BLANK_COUNT});
}

void table_put_ratio(table *t, double part, double whole) {
    table_put_real(t, part / whole);
}

void table_put_cell(table *t, cell value) {
    if (next_column(t)->type == COLUMN_TEXT && !cell_is_blank(value))
        table_put_text(t, value.text);
    else
        VECTOR_PUSH(t->cells, value);
}

void table_end_row(table *t) {
    while (t->cells.count % t->columns.count)
        table_put_blank(t);
}

void table_begin_total(table *t) {
    assert(!t->has_total && t->cells.count % t->columns.count == 0);
    t->has_total = true;
}

size_t table_column(const table *t, const char *name) {
    for (size_t i = 0; i < t->columns.count; i++)
        if (strcmp(t->columns.items[i].name, name) == 0)
            return i;
    return NO_COLUMN;
}

// The readers check types, since a saved table may hold anything under a familiar name.
const char *table_text_at(const table *t, size_t row, size_t at) {
    cell value = table_cell(t, row, at);
    return cell_is_blank(value) || t->columns.items[at].type != COLUMN_TEXT ? "" : value.text;
}

uint64_t table_count_at(const table *t, size_t row, size_t at) {
    cell value = table_cell(t, row, at);
    if (cell_is_blank(value))
        return 0;
    column_type type = t->columns.items[at].type;
    return type == COLUMN_COUNT || type == COLUMN_ADDRESS ? value.count : 0;
}

double table_real_at(const table *t, size_t row, size_t at) {
    cell value = table_cell(t, row, at);
    if (cell_is_blank(value) || t->columns.items[at].type == COLUMN_TEXT)
        return NAN;
    return column_holds_reals(&t->columns.items[at]) ? value.real : (double)value.count;
}

const char *table_text(const table *t, size_t row, const char *name) {
    return table_text_at(t, row, table_column(t, name));
}

uint64_t table_count(const table *t, size_t row, const char *name) {
    return table_count_at(t, row, table_column(t, name));
}

double table_real(const table *t, size_t row, const char *name) {
    return table_real_at(t, row, table_column(t, name));
}

typedef struct {
    const table *table;
    size_t column;
    int direction;
} sort_order;

static int compare_cells(const column *c, cell a, cell b) {
    if (c->type == COLUMN_TEXT)
        return strcmp(a.text, b.text);
    return column_holds_reals(c) ? ORDER_OF(a.real, b.real) : ORDER_OF(a.count, b.count);
}

static int compare_rows(const void *left, const void *right, void *context) {
    const sort_order *by = context;
    const column *c = &by->table->columns.items[by->column];
    size_t row_a = *(const size_t *)left, row_b = *(const size_t *)right;
    cell a = table_cell(by->table, row_a, by->column), b = table_cell(by->table, row_b, by->column);
    int order = cell_is_blank(a) || cell_is_blank(b) ? ORDER_OF(cell_is_blank(a), cell_is_blank(b))
                                                     : by->direction * compare_cells(c, a, b);
    return order ? order : ORDER_OF(row_a, row_b);
}

void table_sort(table *t, const char *name, bool descending) {
    sort_order by = {t, table_column(t, name), descending ? -1 : 1};
    size_t rows = table_rows(t), width = t->columns.count;
    if (by.column == NO_COLUMN || rows == 0)
        return;
    size_t *order = NEW(size_t, rows);
    for (size_t row = 0; row < rows; row++)
        order[row] = row;
    qsort_r(order, rows, sizeof *order, compare_rows, &by);
    cell *sorted = NEW(cell, rows * width);
    for (size_t row = 0; row < rows; row++)
        memcpy(sorted + row * width, t->cells.items + order[row] * width, width * sizeof(cell));
    memcpy(t->cells.items, sorted, rows * width * sizeof(cell));
    free(sorted);
    free(order);
}
