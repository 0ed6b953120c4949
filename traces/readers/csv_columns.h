// The columns of a CSV trace: which of them its heading has, and their cells in a row.
#pragma once

#include "traces/import/importer.h"

typedef enum {
    ADDRESS,
    STRIDE,
    MASK,
    LANE,
    REQUEST,
    KIND,
    SPACE,
    WIDTH,
    HINTS,
    OPCODE,
    PC,
    SOURCE_FILE,
    SOURCE_LINE,
    GAP,
    WARP,
    BLOCK,
    SM,
    LAUNCH,
    KERNEL,
    CONTEXT,
    BLOCKS,
    THREADS,
    REGISTERS,
    SMEM_BYTES,
    FIELDS
} field;

enum { ABSENT = -1 };

typedef struct {
    importer *im;
    source *in;
    size_t columns, columns_needed; // 0 before the heading
    int column_of[FIELDS];
} csv_columns;

typedef struct {
    const char *text[FIELDS]; // "" if blank or absent
    uint64_t number[FIELDS];  // likewise 0
} row;

static inline bool has(const csv_columns *c, field f) {
    return c->column_of[f] != ABSENT;
}

// Of a name that csv_normalise has made.
bool csv_is_address_column(const char *name);
bool csv_read_heading(csv_columns *c, const char *const *cells, size_t count);
// The rest take a row with at least `columns_needed` cells.
// Files that were joined repeat their heading, which must mean the same.
bool csv_check_later_heading(const csv_columns *c, const char *const *cells, size_t count);
bool csv_read_cells(const csv_columns *c, const char *const *cells, row *r);
// The position of the list that has the cell's word. A blank cell leaves `chosen` as it is.
bool csv_choose_word(const csv_columns *c, const row *r, field f, const char *const *lists,
                     size_t count, const char *expected, uint32_t *chosen);

// Both are false.
bool csv_fail_cell(const csv_columns *c, field f, const char *text, const char *expected);
bool csv_fail_number(const csv_columns *c, field f, const char *text, uint64_t most);
