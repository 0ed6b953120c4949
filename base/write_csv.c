#include "base/cell_text.h"
#include "base/results.h"

void csv_write_text(const char *text, FILE *out) {
    // A spreadsheet would run such a cell as a formula; the apostrophe keeps it text.
    char first = *skip_space(text);
    bool formula = first && strchr("=+-@", first);
    bool quoted = strpbrk(text, ",;\t\"\r\n");
    if (quoted)
        putc_unlocked('"', out);
    if (formula)
        putc_unlocked('\'', out);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        fprintf(out, "%.*s\"\"", (int)(quote - text), text);
    fputs_unlocked(text, out);
    if (quoted)
        putc_unlocked('"', out);
}

static void write_cell(const column *c, cell value, FILE *out) {
    if (cell_is_blank(value))
        return;
    if (c->type == COLUMN_TEXT)
        csv_write_text(value.text, out);
    else
        fputs_unlocked(cell_exact_text(c, value).text, out);
}

void table_write_csv(const table *t, FILE *out) {
    size_t width = t->columns.count, rows = table_rows(t);
    for (size_t i = 0; i < width; i++) {
        csv_write_text(t->columns.items[i].name, out);
        putc_unlocked(i + 1 < width ? ',' : '\n', out);
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < width; i++) {
            write_cell(&t->columns.items[i], table_cell(t, row, i), out);
            putc_unlocked(i + 1 < width ? ',' : '\n', out);
        }
    }
}
