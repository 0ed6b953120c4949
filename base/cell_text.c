#include "base/cell_text.h"

#include <inttypes.h>
#include <stdio.h>

bool column_is_shown(const table *t, size_t at, size_t rows) {
    unsigned flags = t->columns.items[at].flags;
    if (!(flags & (COLUMN_DATA_ONLY | COLUMN_OPTIONAL)))
        return true;
    for (size_t row = 0; row < rows && !(flags & COLUMN_DATA_ONLY); row++) {
        cell value = table_cell(t, row, at);
        if (!cell_is_blank(value) && value.count != 0)
            return true;
    }
    return false;
}

int column_decimals(const table *t, size_t at, size_t rows) {
    double largest = 0;
    bool whole = true;
    for (size_t row = 0; row < rows && t->columns.items[at].type == COLUMN_REAL; row++) {
        double value = fabs(table_real_at(t, row, at));
        largest = fmax(largest, value);
        whole &= isnan(value) || value == floor(value);
    }
    return whole ? 0 : largest >= 100 ? 1 : largest >= 1 ? 2 : 3;
}

number_text cell_exact_text(const column *c, cell value) {
    number_text number;
    if (c->type == COLUMN_COUNT)
        return number_plain(value.count);
    if (c->type == COLUMN_ADDRESS)
        snprintf(number.text, sizeof number.text, "0x%" PRIx64, value.count);
    else
        snprintf(number.text, sizeof number.text, "%.*g", c->type == COLUMN_RATIO ? 10 : 15,
                 value.real);
    return number;
}

number_text cell_number_text(const column *c, cell value, int decimals) {
    number_text number = {0};
    if (c->type == COLUMN_COUNT && !(c->flags & COLUMN_ID))
        return number_grouped(value.count);
    if (!column_holds_reals(c))
        return cell_exact_text(c, value);
    number_text digits =
        c->type == COLUMN_RATIO ? number_percent(value.real) : number_fixed(value.real, decimals);
    const char *sign = c->flags & COLUMN_CHANGE && value.real > 0 ? "+" : "";
    snprintf(number.text, sizeof number.text, "%s%.38s", sign, digits.text);
    return number;
}
