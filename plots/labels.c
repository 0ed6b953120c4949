#include "plots/labels.h"

#include "base/cell_text.h"
#include "base/text.h"

#include <inttypes.h>

const char *row_label(view *v, const table *t, size_t row, const char *const *names) {
    const char *label = "";
    for (; *names; names++) {
        size_t at = table_column(t, *names);
        if (cell_is_blank(table_cell(t, row, at)))
            continue;
        const column *c = &t->columns.items[at];
        const char *text = table_text_at(t, row, at);
        if (c->type == COLUMN_COUNT && text_ends_with(c->name, "size"))
            text = bytes_text(v, table_real_at(t, row, at));
        else if (c->type != COLUMN_TEXT)
            text = view_format(v, "%s", cell_number_text(c, table_cell(t, row, at), 2).text);
        // A setting's value, such as 4, means nothing without its key.
        bool is_setting = strchr(*names, '.') || strcmp(*names, "l2_policy") == 0 ||
                          strspn(text, "0123456789,") == strlen(text);
        label = view_format(v, "%s%s%s%s%s", label, *label ? ", " : "", is_setting ? *names : "",
                            is_setting ? " " : "", text);
    }
    return label;
}

const char *counted(view *v, uint64_t count, const char *one, const char *many) {
    return view_format(v, "%s %s", number_grouped(count).text, count == 1 ? one : many);
}

const char *first_of(view *v, size_t shown, size_t all, const char *things) {
    if (shown >= all)
        return "";
    return view_format(v, "Only the first %zu of %s %s are shown.", shown, number_grouped(all).text,
                       things);
}

const char *bytes_text(view *v, double bytes) {
    bool known = bytes >= 0 && bytes < 0x1p64;
    return known ? view_format(v, "%s", number_bytes((uint64_t)bytes).text) : "\u2013";
}

const char *percent_text(view *v, double ratio) {
    return isfinite(ratio) ? view_format(v, "%s", number_percent(ratio).text) : "\u2013";
}

const char *place_text(view *v, const table *t, size_t row) {
    uint64_t line = table_count(t, row, "line");
    if (line)
        return view_format(v, "%s:%" PRIu64, basename(table_text(t, row, "file")), line);
    return row_label(v, t, row, NAMES("pc"));
}
