// A column's cells as text.
#pragma once

#include "base/number.h"
#include "base/table.h"

// Whether people see this column, given its flags and its first `rows` cells.
bool column_is_shown(const table *t, size_t at, size_t rows);
// The decimals that suit all of a real column's first `rows` cells.
int column_decimals(const table *t, size_t at, size_t rows);
// Of any cell but a text or a blank one: for programs, and for people.
number_text cell_exact_text(const column *c, cell value);
number_text cell_number_text(const column *c, cell value, int decimals);
