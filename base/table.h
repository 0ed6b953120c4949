// The one form that every result takes. Text, CSV, JSON, HDF5 and figures all come from it.
//
//     static const column columns[] = {
//         {"kernel", "kernel", "", "The kernel's name", COLUMN_TEXT, COLUMN_KERNEL},
//         {"misses", "L1 misses", "sectors", "Loads that went to L2", COLUMN_COUNT, 0},
//     };
//     table *t = results_add_table(r, "kernels", "Misses by kernel");
//     table_add_columns(t, columns, COUNT_OF(columns));
//     table_put_text(t, name);      // cells go left to right,
//     table_put_count(t, misses);   // and a row ends with its last cell
//
// A table copies all the text that it is given. One thread at a time may change it.
#pragma once

#include "base/memory.h"

#include <math.h>

typedef enum {
    COLUMN_TEXT,
    COLUMN_COUNT,   // unsigned
    COLUMN_REAL,    // may be negative
    COLUMN_RATIO,   // 1 is the whole; people see a percentage
    COLUMN_ADDRESS, // or a PC: unsigned, and shown in hexadecimal
} column_type;

// How people see a column. CSV, JSON and HDF5 always have every column, in full.
enum {
    COLUMN_DATA_ONLY = 1 << 0, // left out of the text
    COLUMN_OPTIONAL = 1 << 1,  // left out of the text if every cell is blank or zero
    COLUMN_KERNEL = 1 << 2,    // C++ names, which lose arguments and template lists to fit
    COLUMN_PROSE = 1 << 3,     // wraps to fit, where other text loses its middle
    COLUMN_ID = 1 << 4,        // a number that names something: no thousands separators
    COLUMN_CHANGE = 1 << 5,    // a real or ratio that shows its plus sign
};

typedef struct {
    const char *name;    // for scripts, in snake_case
    const char *heading; // for people: short; it wraps at spaces and newlines. NULL means the name
    const char *unit;    // such as "sectors"; NULL or "" if there is none
    const char *meaning; // one sentence
    column_type type;
    unsigned flags;
} column;

enum {
    TABLE_TEXT_ONLY = 1 << 0, // a view for people: not in CSV, JSON or HDF5
    TABLE_DATA_ONLY = 1 << 1, // not in the text, unless --table asks for it
    TABLE_VERTICAL = 1 << 2,  // the text has a "heading  value" line per cell: for a single row
};

// All ones is a blank of any type, and as a real it is a NaN.
typedef union {
    uint64_t count;
    double real;
    const char *text; // within one table, equal texts have equal pointers
} cell;

#define BLANK_COUNT UINT64_MAX
#define NO_COLUMN SIZE_MAX

typedef struct {
    // The table's maker may set these two at any time.
    unsigned flags;
    size_t text_rows; // the text shows only the first so many rows, and says so; 0 for all

    const char *name, *title;
    VECTOR(column) columns;
    VECTOR(cell) cells; // row by row
    bool has_total;     // the last row of `cells` is the total
    void *texts;
} table;

// Most tables come from results_add_table, and are freed with their results.
table *table_new(const char *name, const char *title);
void table_free(table *t);

// All columns come before the first cell.
void table_add_columns(table *t, const column *columns, size_t count);
void table_add_column(table *t, column c);

// ---- Appending cells ----

void table_put_text(table *t, const char *text); // NULL and "" are blank
void table_put_format(table *t, const char *format, ...) PRINTF_LIKE(2);
void table_put_count(table *t, uint64_t count);            // in any column but a text one
void table_put_real(table *t, double real);                // NaN and infinity are blank
void table_put_ratio(table *t, double part, double whole); // blank if `whole` is 0
void table_put_blank(table *t);
// A cell of another table, from a column of the same type.
void table_put_cell(table *t, cell value);
// Fills what is left of the row, if one has been begun, with blanks.
void table_end_row(table *t);
// The next row is the total, and the last. Only the text shows it, and table_rows leaves it out.
void table_begin_total(table *t);

// ---- Reading ----

static inline size_t table_rows(const table *t) {
    size_t rows = t->columns.count ? t->cells.count / t->columns.count : 0;
    return rows - (t->has_total && rows);
}

// The column's position, or NO_COLUMN, all of whose cells read as blank.
size_t table_column(const table *t, const char *name);

static inline cell table_cell(const table *t, size_t row, size_t at) {
    return at == NO_COLUMN ? (cell){BLANK_COUNT} : t->cells.items[row * t->columns.count + at];
}

static inline bool cell_is_blank(cell value) {
    return value.count == BLANK_COUNT;
}

static inline bool column_holds_reals(const column *c) {
    return c->type == COLUMN_REAL || c->type == COLUMN_RATIO;
}

// By position, for loops over many rows. Blanks read as "", 0 and NaN.
const char *table_text_at(const table *t, size_t row, size_t at);
uint64_t table_count_at(const table *t, size_t row, size_t at); // a count or an address
double table_real_at(const table *t, size_t row, size_t at);    // any number
// The same by name.
const char *table_text(const table *t, size_t row, const char *name);
uint64_t table_count(const table *t, size_t row, const char *name);
double table_real(const table *t, size_t row, const char *name);

// Sorts the rows by one column, with blanks last. Equal rows keep their order.
void table_sort(table *t, const char *name, bool descending);

// By column_type, as JSON and HDF5 name them.
extern const char *const column_type_names[COLUMN_ADDRESS + 1];
