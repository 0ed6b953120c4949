#include "traces/import/csv_rows.h"

#include <csv.h>

enum { MAX_TITLE_LINES = 100 };
static const char separators[] = ",;\t|";

typedef struct {
    source *in;
    csv_row_reader *read_row;
    void *context;
    VECTOR(char) text; // the row's cells, each with its NUL
    VECTOR(const char *) cells;
    size_t pending_bytes; // given to the parser since the last row ended
} row_builder;

void csv_normalise(const char *text, char word[WORD_BYTES]) {
    size_t length = 0;
    for (; *text && *text != '(' && *text != '[' && length < WORD_BYTES - 1; text++)
        if (is_letter(*text) || is_digit(*text))
            word[length++] = (char)(*text | 0x20);
    word[length] = '\0';
}

// The separator of a line that is the heading, and otherwise 0.
static char heading_separator(const char *line, size_t bytes, csv_name_test *is_key_column) {
    char *copy = text_format("%.*s", (int)bytes, line), word[WORD_BYTES];
    bool found = false;
    for (char *rest = copy; rest && !found;) {
        csv_normalise(strsep(&rest, separators), word);
        found = is_key_column(word);
    }
    free(copy);
    size_t first = strcspn(line, separators);
    return (char)(!found ? '\0' : first < bytes ? line[first] : ',');
}

bool csv_has_heading(const source *in, csv_name_test *is_key_column) {
    const char *at = in->next;
    for (int lines = 0; lines < MAX_TITLE_LINES && *(at = skip_space(at)); lines++) {
        size_t bytes = strcspn(at, "\r\n");
        if (heading_separator(at, bytes, is_key_column))
            return true;
        at += bytes;
    }
    return false;
}

// A comment or a title may name the key column too. Then the heading is the next row, if that names
// it and has no numbers.
static bool precedes_heading(const source *in, const char *line, csv_name_test *is_key_column) {
    if (*skip_blanks(line) != '#' && strpbrk(line, separators))
        return false;
    const char *at = skip_space(in->next);
    for (int lines = 0; lines < MAX_TITLE_LINES && *at == '#'; lines++)
        at = skip_space(at + strcspn(at, "\r\n"));
    size_t bytes = strcspn(at, "0123456789\r\n");
    return !is_digit(at[bytes]) && heading_separator(at, bytes, is_key_column);
}

static void add_cell(void *data, size_t bytes, void *context) {
    row_builder *b = context;
    const char *cell = data;
    for (; bytes && is_blank(*cell); bytes--)
        cell++;
    while (bytes && is_blank(cell[bytes - 1]))
        bytes--;
    VECTOR_RESERVE(b->text, bytes + 1);
    if (bytes)
        memcpy(b->text.items + b->text.count, cell, bytes);
    b->text.count += bytes;
    b->text.items[b->text.count++] = '\0';
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    row_builder *b = context;
    for (size_t at = 0; at < b->text.count; at += strlen(b->text.items + at) + 1)
        VECTOR_PUSH(b->cells, b->text.items + at);
    if (!b->in->failed && b->text.count > b->cells.count)
        b->read_row(b->context, b->cells.items, b->cells.count);
    b->text.count = b->cells.count = b->pending_bytes = 0;
}

// A row that starts with a spreadsheet's error, such as #REF! or #####, is none.
static bool is_comment(const char *line, char separator) {
    size_t error = strspn(line, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?:");
    return *line == '#' && !(error >= strlen("#N/A") && line[error] == separator);
}

static bool parse_line(row_builder *b, struct csv_parser *parser, const char *line) {
    size_t bytes = (size_t)(b->in->line_end - line);
    if (strlen(line) != bytes)
        return SOURCE_FAIL(b->in, "expected text, and found a NUL byte");
    if ((b->pending_bytes += bytes + 1) > MAX_LINE_BYTES + 1)
        return SOURCE_FAIL(b->in, "a quote is not closed within the limit of %d bytes",
                           MAX_LINE_BYTES);
    if (csv_parse(parser, line, bytes, add_cell, end_row, b) != bytes ||
        csv_parse(parser, "\n", 1, add_cell, end_row, b) != 1)
        return SOURCE_FAIL(b->in, "%s", csv_strerror(csv_error(parser)));
    return !b->in->failed;
}

bool csv_read_rows(source *in, csv_name_test *is_key_column, const char *key_column,
                   csv_row_reader *read_row, void *context) {
    const char *line;
    char separator = '\0';
    while (!separator && (line = source_line(in))) {
        separator = heading_separator(line, strlen(line), is_key_column);
        if (separator && precedes_heading(in, line, is_key_column))
            separator = '\0';
    }
    if (!separator)
        return SOURCE_FAIL(in, "expected a heading row with a column named %s", key_column);
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, 1 << 16);
    row_builder b = {.in = in, .read_row = read_row, .context = context};
    for (bool ok = parse_line(&b, &parser, line); ok && (line = source_line(in));)
        if (b.pending_bytes || (*line && !is_comment(skip_blanks(line), separator)))
            ok = parse_line(&b, &parser, line);
    if (b.pending_bytes > 1 && (b.text.count || parser.entry_pos))
        source_set_error(in, "a quote is not closed");
    csv_free(&parser);
    free(b.text.items);
    free(b.cells.items);
    return !in->failed;
}
