// The rows of a CSV file as people save it: with any usual separator, and with titles, comments and
// empty rows. The heading is the first line that has a column with a known name.
#pragma once

#include "traces/import/source.h"

// Reduces a heading or a word to its letters and digits in lower case, up to any "(unit)".
void csv_normalise(const char *text, char word[WORD_BYTES]);

typedef bool csv_name_test(const char *normalised);
bool csv_has_heading(const source *in, csv_name_test *is_key_column);

// Gets the heading first. Cells have no blanks around them.
typedef bool csv_row_reader(void *context, const char *const *cells, size_t count);
// `key_column` is what a message calls the column that marks the heading.
bool csv_read_rows(source *in, csv_name_test *is_key_column, const char *key_column,
                   csv_row_reader *read_row, void *context);
