#include "plots/query.h"

size_t find_text(const table *t, const char *name, const char *text) {
    for (size_t row = 0, at = table_column(t, name); row < table_rows(t); row++)
        if (strcmp(table_text_at(t, row, at), text) == 0)
            return row;
    return NO_ROW;
}

size_t find_count(const table *t, const char *name, uint64_t count) {
    for (size_t row = 0, at = table_column(t, name); row < table_rows(t); row++)
        if (table_cell(t, row, at).count == count)
            return row;
    return NO_ROW;
}

static table *empty_like(view *v, const table *t) {
    table *like = view_new_table(v);
    table_add_columns(like, t->columns.items, t->columns.count);
    return like;
}

typedef struct {
    const table *table;
    VECTOR(size_t) columns;
} row_key;

static row_key key_of(const table *t, const char *const *names) {
    row_key key = {.table = t};
    for (; *names; names++)
        if (has_column(t, *names))
            VECTOR_PUSH(key.columns, table_column(t, *names));
    return key;
}

// An order that only brings equal keys together: texts compare by address.
static int compare_keys(const row_key *key, size_t a, size_t b) {
    int order = 0;
    for (size_t i = 0; i < key->columns.count && !order; i++)
        order = ORDER_OF(table_cell(key->table, a, key->columns.items[i]).count,
                         table_cell(key->table, b, key->columns.items[i]).count);
    return order;
}

table *where_like(view *v, const table *t, const char *const *keys, size_t like) {
    table *found = empty_like(v, t);
    row_key key = key_of(t, keys);
    for (size_t row = 0, rows = table_rows(t); like < rows && row < rows; row++)
        if (compare_keys(&key, row, like) == 0)
            for (size_t i = 0; i < t->columns.count; i++)
                table_put_cell(found, table_cell(t, row, i));
    free(key.columns.items);
    return found;
}

table *where_text(view *v, const table *t, const char *name, const char *text) {
    return where_like(v, t, NAMES(name), find_text(t, name, text));
}

table *where_count(view *v, const table *t, const char *name, uint64_t count) {
    return where_like(v, t, NAMES(name), find_count(t, name, count));
}

static int by_key_then_row(const void *left, const void *right, void *key) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = compare_keys(key, a, b);
    return order ? order : ORDER_OF(a, b);
}

static cell combine(const row_key *key, size_t at, const size_t *rows, size_t count) {
    const column *c = &key->table->columns.items[at];
    bool sums = c->type == COLUMN_COUNT && !(c->flags & COLUMN_ID);
    for (size_t i = 0; i < key->columns.count; i++)
        sums &= key->columns.items[i] != at;
    cell combined = table_cell(key->table, rows[0], at);
    for (size_t i = 1; i < count && !cell_is_blank(combined); i++) {
        cell next = table_cell(key->table, rows[i], at);
        if (sums ? cell_is_blank(next) : next.count != combined.count)
            combined.count = BLANK_COUNT;
        else if (sums)
            combined.count += next.count;
    }
    return combined;
}

table *sum_by(view *v, const table *t, const char *const *keys) {
    row_key key = key_of(t, keys);
    size_t rows = table_rows(t), *order = NEW(size_t, rows);
    for (size_t row = 0; row < rows; row++)
        order[row] = row;
    qsort_r(order, rows, sizeof *order, by_key_then_row, &key);
    struct group {
        size_t start, count;
    } *by_first_row = NEW(struct group, rows);
    for (size_t start = 0, end = 0; start < rows; start = end) {
        while (end < rows && compare_keys(&key, order[start], order[end]) == 0)
            end++;
        by_first_row[order[start]] = (struct group){start, end - start};
    }
    table *sums = empty_like(v, t);
    bool counts_rows = !has_column(t, "rows");
    if (counts_rows)
        table_add_column(sums, (column){.name = "rows", .type = COLUMN_COUNT});
    for (const struct group *g = by_first_row; g < by_first_row + rows; g++) {
        for (size_t i = 0; g->count && i < t->columns.count; i++)
            table_put_cell(sums, combine(&key, i, order + g->start, g->count));
        if (g->count && counts_rows)
            table_put_count(sums, g->count);
    }
    free(by_first_row);
    free(order);
    free(key.columns.items);
    return sums;
}

double column_sum(const table *t, const char *name) {
    double sum = 0;
    for (size_t row = 0, at = table_column(t, name); row < table_rows(t); row++)
        sum += fmax(table_real_at(t, row, at), 0);
    return sum;
}

double column_max(const table *t, const char *name) {
    double most = 0;
    for (size_t row = 0, at = table_column(t, name); row < table_rows(t); row++)
        most = fmax(most, table_real_at(t, row, at));
    return most;
}

double row_sum(const table *t, size_t row, const char *const *names) {
    double sum = 0;
    for (; *names; names++)
        sum += (double)table_count(t, row, *names);
    return sum;
}

double l1_miss_rate(const table *t, size_t row) {
    return table_real(t, row, "l1_load_misses") / table_real(t, row, "load_sectors");
}

double l2_hit_rate(const table *t, size_t row) {
    return table_real(t, row, "l2_read_hits") / table_real(t, row, "l2_read_sectors");
}

table *sum_all(view *v, const table *t) {
    return sum_by(v, t, (const char *const[]){NULL});
}

static bool varies(const table *t, size_t at) {
    for (size_t row = 1; row < table_rows(t); row++)
        if (table_cell(t, row, at).count != table_cell(t, 0, at).count)
            return true;
    return false;
}

const char *const *varying_columns(view *v, const table *t, const char *const *names) {
    VECTOR(const char *) varying = {0};
    for (const char *const *name = names; *name; name++)
        if (varies(t, table_column(t, *name)))
            VECTOR_PUSH(varying, *name);
    if (varying.count == 0)
        VECTOR_PUSH(varying, names[0]);
    VECTOR_PUSH(varying, NULL);
    return view_keep(v, varying.items);
}
