#include "traces/readers/csv_columns.h"

#include "traces/import/csv_rows.h"
#include "traces/readers/csv_numbers.h"

#include <inttypes.h>

enum { MAX_WARP = WS_MAX_BLOCK_THREADS / WS_LANES - 1 };

static const struct {
    const char *names; // normalised, but for the first, which messages use
    uint64_t most;     // of a number; 0 for text
    bool may_be_blank;
} fields[FIELDS] = {
    [ADDRESS] = {"address addresses addr", 0, true},
    [STRIDE] = {"stride", 0, true},
    [MASK] = {"mask activemask lanemask", UINT32_MAX, true},
    [LANE] = {"lane laneid", WS_LANES - 1, false},
    [REQUEST] = {"request requestid", UINT64_MAX, false},
    [KIND] = {"kind op operation type access accesstype rw", 0, false},
    [SPACE] = {"space", 0, true},
    [WIDTH] = {"width size bytes", WS_MAX_WIDTH, true},
    [HINTS] = {"hints", 0, true},
    [OPCODE] = {"opcode", 0, true},
    [PC] = {"pc", UINT64_MAX, true},
    [SOURCE_FILE] = {"file", 0, true},
    [SOURCE_LINE] = {"line", UINT32_MAX, true},
    [GAP] = {"gap", UINT32_MAX, true},
    [WARP] = {"warp warpid", MAX_WARP, false},
    [BLOCK] = {"block blockid cta ctaid", UINT32_MAX - 1, false},
    [SM] = {"sm smid", WS_MAX_SMS - 1, true},
    [LAUNCH] = {"launch launchid", UINT64_MAX, false},
    [KERNEL] = {"kernel kernelname", 0, true},
    [CONTEXT] = {"context", UINT16_MAX, true},
    [BLOCKS] = {"blocks", UINT32_MAX, true},
    [THREADS] = {"threads", WS_MAX_BLOCK_THREADS, true},
    [REGISTERS] = {"registers", MAX_REGISTERS, true},
    [SMEM_BYTES] = {"smem_bytes smembytes", MAX_SMEM_BYTES, true},
};

// Whether `word` is among the words of `list`.
static bool is_among(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *name; *(name = scan_field(&list));)
        if ((size_t)(list - name) == length && memcmp(name, word, length) == 0)
            return true;
    return false;
}

bool csv_is_address_column(const char *name) {
    return is_among(name, fields[ADDRESS].names);
}

bool csv_fail_cell(const csv_columns *c, field f, const char *text, const char *expected) {
    const char *names = fields[f].names;
    return SOURCE_FAIL(c->in, "column %.*s: expected %s, and found '%.60s'",
                       (int)strcspn(names, " "), names, expected, text);
}

static void note_absent_columns(const csv_columns *c) {
    static const struct {
        field wanted, substitute;
        const char *note;
    } assumptions[] = {
        {KIND, OPCODE, "kind column: every access is a load"},
        {WIDTH, OPCODE, "width column: every access has 4 bytes"},
        {PC, PC, "pc column, and so no PCs"},
        {THREADS, THREADS, "threads column: a block is as large as its warps need"},
    };
    importer *im = c->im;
    for (size_t i = 0; i < COUNT_OF(assumptions); i++)
        if (!has(c, assumptions[i].wanted) && !has(c, assumptions[i].substitute))
            importer_note(im, WS_WHOLE_TRACE, "The CSV file has no %s.", assumptions[i].note);
    if (!has(c, BLOCK) && !has(c, WARP) && !has(c, LANE) && !has(c, MASK))
        ws_write_device(im->writer, &(ws_device){.preset = "flat"});
}

// FIELDS if there is none.
static field field_named(const char *cell) {
    char name[WORD_BYTES];
    csv_normalise(cell, name);
    field f = 0;
    while (f < FIELDS && !is_among(name, fields[f].names))
        f++;
    return f;
}

bool csv_read_heading(csv_columns *c, const char *const *cells, size_t count) {
    enum { MAX_COLUMNS = 1000 };
    if (count > MAX_COLUMNS)
        return SOURCE_FAIL(c->in, "the heading has more than the limit of %d columns", MAX_COLUMNS);
    c->columns = count;
    for (field f = 0; f < FIELDS; f++)
        c->column_of[f] = ABSENT;
    for (size_t i = 0; i < count; i++) {
        field f = field_named(cells[i]);
        if (f == FIELDS) {
            if (*cells[i])
                importer_note(c->im, WS_WHOLE_TRACE, "The CSV column '%.60s' is not used.",
                              cells[i]);
            continue;
        }
        if (has(c, f))
            return SOURCE_FAIL(c->in, "the columns '%.60s' and '%.60s' mean the same: rename one",
                               cells[c->column_of[f]], cells[i]);
        c->column_of[f] = (int)i;
        c->columns_needed = i + 1;
    }
    if (!has(c, ADDRESS))
        return SOURCE_FAIL(c->in, "expected one kind of separator in the heading");
    if (has(c, LANE) && (has(c, MASK) || has(c, STRIDE)))
        return SOURCE_FAIL(c->in, "a row is one lane or a whole request: use the lane column, "
                                  "or mask and stride");
    note_absent_columns(c);
    return true;
}

bool csv_check_later_heading(const csv_columns *c, const char *const *cells, size_t count) {
    bool same = true;
    for (field f = 0; f < FIELDS; f++)
        same &= !has(c, f) || field_named(cells[c->column_of[f]]) == f;
    for (size_t i = 0; i < count; i++) {
        field f = field_named(cells[i]);
        same &= f == FIELDS || c->column_of[f] == (int)i;
    }
    return same || SOURCE_FAIL(c->in, "this heading has other columns than the one above it, or "
                                      "the same in another order");
}

bool csv_fail_number(const csv_columns *c, field f, const char *text, uint64_t most) {
    char expected[200];
    snprintf(expected, sizeof expected,
             "a whole number from 0 to %" PRIu64 ", in hexadecimal after 0x or in decimal with no "
             "leading zeros, separators or rounding",
             most);
    return csv_fail_cell(c, f, text, expected);
}

bool csv_read_cells(const csv_columns *c, const char *const *cells, row *r) {
    for (field f = 0; f < FIELDS; f++) {
        const char *at = r->text[f] = has(c, f) ? cells[c->column_of[f]] : "";
        r->number[f] = 0;
        if (!*at && has(c, f) && !fields[f].may_be_blank)
            return csv_fail_cell(c, f, at, "a value in every row");
        if (*at && fields[f].most &&
            (((f == MASK || f == PC) && looks_padded(at)) || !scan_whole(&at, &r->number[f]) ||
             *at || r->number[f] > fields[f].most))
            return csv_fail_number(c, f, r->text[f], fields[f].most);
    }
    return true;
}

bool csv_choose_word(const csv_columns *c, const row *r, field f, const char *const *lists,
                     size_t count, const char *expected, uint32_t *chosen) {
    char word[WORD_BYTES];
    csv_normalise(r->text[f], word);
    for (uint32_t i = 0; i < count; i++)
        if (is_among(word, lists[i])) {
            *chosen = i;
            return true;
        }
    return !*r->text[f] || csv_fail_cell(c, f, r->text[f], expected);
}
