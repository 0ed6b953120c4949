// Tables for a terminal. Numbers are never cut: text gives way until the table fits the page.
#include "base/cell_text.h"
#include "base/demangle.h"
#include "base/results.h"
#include "base/text.h"

enum { PAGE_WIDTH = 100, GAP = 2, NARROWEST_TEXT = 18, NARROWEST_PROSE = 32 };

typedef struct {
    const column *column;
    size_t at, width, narrowest;
    int decimals;
    char **short_names; // by row, in a column of kernels
    char *text;         // of the cell being printed,
    const char *rest;   // and what is left of it for later lines
} field;

typedef struct {
    const table *table;
    size_t body_rows, rows; // shown, without and with the total
    VECTOR(field) fields;
    FILE *out;
} layout;

// Takes the next line of at most `width` columns off `*rest`, breaking at a space if it can.
static char *take_line(const char **rest, size_t width) {
    const char *text = *rest;
    size_t bytes = text_bytes_within(text, width);
    const char *end = memchr(text, '\n', bytes);
    if (!end && text[bytes] && !strchr(" \n", text[bytes]))
        end = memrchr(text, ' ', bytes);
    if (end)
        bytes = (size_t)(end - text);
    *rest = text + bytes + (text[bytes] == '\n' ? 1 : strspn(text + bytes, " "));
    char *line = memcpy(NEW(char, bytes + 1), text, bytes);
    text_drop_controls(line);
    return line;
}

static void print_wrapped(const char *label, size_t indent, const char *text, FILE *out) {
    do {
        char *line = take_line(&text, MAX(PAGE_WIDTH, indent + NARROWEST_PROSE) - indent);
        fprintf(out, "%s%*s%s\n", label, (int)(indent - text_width(label)), "", line);
        free(line);
        label = "";
    } while (*text);
}

static cell shown_cell(const layout *l, const field *f, size_t row) {
    return table_cell(l->table, row < l->body_rows ? row : table_rows(l->table), f->at);
}

static char *cell_text(const layout *l, const field *f, size_t row) {
    cell value = shown_cell(l, f, row);
    if (cell_is_blank(value))
        return text_copy(row == l->body_rows && f == l->fields.items ? "total" : "");
    if (f->column->type != COLUMN_TEXT)
        return text_copy(cell_number_text(f->column, value, f->decimals).text);
    return text_copy(f->short_names ? f->short_names[row] : value.text);
}

static void free_short_names(const layout *l, field *f) {
    for (size_t row = 0; f->short_names && row < l->rows; row++)
        free(f->short_names[row]);
    free(f->short_names);
    f->short_names = NULL;
}

static void shorten_kernels(const layout *l, field *f, size_t width) {
    const char **names = NEW(const char *, l->rows);
    for (size_t row = 0; row < l->rows; row++) {
        cell value = shown_cell(l, f, row);
        names[row] = cell_is_blank(value) ? "" : value.text;
    }
    free_short_names(l, f);
    f->short_names = short_names(names, l->rows, width);
    free(names);
}

static size_t longest_word(const char *text) {
    size_t longest = 1;
    for (size_t length; *text; text += length + (text[length] != 0)) {
        length = strcspn(text, " \n");
        longest = MAX(longest, length);
    }
    return longest;
}

static size_t count_lines(const char *text, size_t width) {
    size_t lines = 0;
    for (; *text; lines++)
        free(take_line(&text, width));
    return lines;
}

static void measure(const layout *l, field *f, size_t kernel_width) {
    if (f->column->flags & COLUMN_KERNEL)
        shorten_kernels(l, f, kernel_width);
    size_t heading = longest_word(f->column->heading);
    f->width = heading;
    for (size_t row = 0; row < l->rows; row++) {
        char *text = cell_text(l, f, row);
        size_t width = text_width(text);
        f->width = MAX(f->width, width);
        free(text);
    }
    size_t limit = f->column->flags & COLUMN_PROSE ? NARROWEST_PROSE : NARROWEST_TEXT;
    f->narrowest = f->column->type == COLUMN_TEXT ? MAX(heading, limit) : f->width;
}

static size_t total_width(const layout *l) {
    size_t width = 0;
    for (size_t i = 0; i < l->fields.count; i++)
        width += l->fields.items[i].width + (i ? GAP : 0);
    return width;
}

static bool narrow_widest(layout *l) {
    field *widest = NULL;
    size_t most_spare = 0;
    for (field *f = l->fields.items; f < l->fields.items + l->fields.count; f++) {
        if (f->width > f->narrowest + most_spare) {
            most_spare = f->width - f->narrowest;
            widest = f;
        }
    }
    if (widest)
        widest->width = MIN(widest->width - 1, PAGE_WIDTH);
    return widest;
}

static void fit_to_page(layout *l) {
    while (total_width(l) > PAGE_WIDTH && narrow_widest(l)) {
    }
    for (field *f = l->fields.items; f < l->fields.items + l->fields.count; f++)
        if (f->short_names)
            measure(l, f, f->width);
    // Spare room goes to headings of more than two lines.
    for (field *f = l->fields.items; f < l->fields.items + l->fields.count; f++)
        while (total_width(l) < PAGE_WIDTH && count_lines(f->column->heading, f->width) > 2 &&
               f->width < text_width(f->column->heading))
            f->width++;
}

// Prints every field's text, on as many lines as the longest needs, and frees it.
static void print_fields(layout *l) {
    for (size_t i = 0; i < l->fields.count; i++)
        l->fields.items[i].rest = l->fields.items[i].text;
    for (bool more = true; more; fputc('\n', l->out)) {
        size_t owed = 0; // spaces, which wait for something to follow them
        more = false;
        for (field *f = l->fields.items; f < l->fields.items + l->fields.count; f++) {
            char *line = take_line(&f->rest, f->width);
            size_t padding = f->width - text_width(line);
            size_t before = f->column->type == COLUMN_TEXT ? 0 : padding;
            for (size_t i = 0; *line && i < owed + before; i++)
                putc_unlocked(' ', l->out);
            fputs_unlocked(line, l->out);
            owed = (*line ? 0 : owed + before) + padding - before + GAP;
            more |= *f->rest != 0;
            free(line);
        }
    }
    for (size_t i = 0; i < l->fields.count; i++)
        free(l->fields.items[i].text);
}

static void print_headings(layout *l) {
    size_t lines = 0;
    for (field *f = l->fields.items; f < l->fields.items + l->fields.count; f++)
        lines = MAX(lines, count_lines(f->column->heading, f->width));
    for (field *f = l->fields.items; f < l->fields.items + l->fields.count; f++) {
        size_t above = lines - count_lines(f->column->heading, f->width);
        f->text = text_format("%*s%s", (int)above, "", f->column->heading);
        memset(f->text, '\n', above);
    }
    print_fields(l);
}

static void print_rule(layout *l) {
    for (field *f = l->fields.items; f < l->fields.items + l->fields.count; f++)
        f->text = memset(NEW(char, f->width + 1), '-', f->width);
    print_fields(l);
}

static void print_row(layout *l, size_t row) {
    for (field *f = l->fields.items; f < l->fields.items + l->fields.count; f++) {
        char *text = f->text = cell_text(l, f, row);
        if (!(f->column->flags & COLUMN_PROSE) && strlen(text) > f->width) {
            f->text = text_elide(text, f->width);
            free(text);
        }
    }
    print_fields(l);
}

static void print_grid(layout *l) {
    for (size_t i = 0; i < l->fields.count; i++)
        measure(l, &l->fields.items[i], PAGE_WIDTH);
    fit_to_page(l);
    print_headings(l);
    print_rule(l);
    for (size_t row = 0; row < l->body_rows; row++)
        print_row(l, row);
    size_t hidden = table_rows(l->table) - l->body_rows;
    if (hidden)
        fprintf(l->out, "... and %s more: --table %s shows every row\n",
                number_grouped(hidden).text, l->table->name);
    if (l->rows > l->body_rows) {
        print_rule(l);
        print_row(l, l->body_rows);
    }
}

static void print_vertically(const layout *l) {
    size_t indent = 0;
    for (size_t i = 0; i < l->fields.count; i++)
        indent = MAX(indent, text_width(l->fields.items[i].column->heading) + GAP);
    for (size_t row = 0; row < l->body_rows; row++) {
        if (row)
            fputc('\n', l->out);
        for (const field *f = l->fields.items; f < l->fields.items + l->fields.count; f++) {
            char *text = cell_text(l, f, row);
            if (*text)
                print_wrapped(f->column->heading, indent, text, l->out);
            free(text);
        }
    }
}

static void print_table(const table *t, size_t most_rows, FILE *out) {
    size_t rows = table_rows(t);
    layout l = {.table = t, .body_rows = most_rows ? MIN(rows, most_rows) : rows, .out = out};
    l.rows = l.body_rows + (t->has_total && rows);
    for (size_t i = 0; i < t->columns.count; i++)
        if (column_is_shown(t, i, rows))
            VECTOR_PUSH(l.fields, (field){.column = &t->columns.items[i],
                                          .at = i,
                                          .decimals = column_decimals(t, i, l.body_rows)});
    if (*t->title)
        print_wrapped("", 0, t->title, out);
    if (rows == 0)
        fputs("(none)\n", out);
    else if (t->flags & TABLE_VERTICAL)
        print_vertically(&l);
    else
        print_grid(&l);
    for (size_t i = 0; i < l.fields.count; i++)
        free_short_names(&l, &l.fields.items[i]);
    free(l.fields.items);
}

void results_write_notes(const results *r, FILE *out) {
    for (size_t i = 0; i < r->notes.count; i++)
        print_wrapped("Note:", strlen("Note: "), r->notes.items[i], out);
}

void results_write_text(const results *r, const table *only, FILE *out) {
    const char *separator = "";
    for (size_t i = 0; i < r->tables.count; i++) {
        const table *t = r->tables.items[i];
        if (only ? t != only : (t->flags & TABLE_DATA_ONLY) != 0)
            continue;
        fputs(separator, out);
        print_table(t, only ? 0 : t->text_rows, out);
        separator = "\n";
    }
    if (r->notes.count)
        fputs(separator, out);
    results_write_notes(r, out);
}
