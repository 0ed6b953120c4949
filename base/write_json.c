// Rows are encoded one at a time, so that a long table needs no tree of its own size.
#include "base/results.h"

#include <inttypes.h>
#include <jansson.h>

enum { STYLE = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) };

// Takes over `value`.
static void write_value(const char *before, json_t *value, int flags, FILE *out) {
    fputs(before, out);
    json_dumpf(value, out, (size_t)(STYLE | flags));
    json_decref(value);
}

static json_t *encode_cell(const column *c, cell value) {
    if (cell_is_blank(value))
        return json_null();
    if (c->type == COLUMN_TEXT)
        return json_string(value.text);
    if (c->type == COLUMN_ADDRESS)
        return json_sprintf("0x%" PRIx64, value.count);
    if (column_holds_reals(c))
        return json_real(value.real);
    return value.count <= INT64_MAX ? json_integer((json_int_t)value.count)
                                    : json_real((double)value.count);
}

static void write_table(const table *t, FILE *out) {
    write_value("\n ", json_string(t->name), 0, out);
    write_value(": {\"title\": ", json_string(t->title), 0, out);
    fputs(", \"columns\": [", out);
    for (size_t i = 0; i < t->columns.count; i++) {
        const column *c = &t->columns.items[i];
        json_t *description =
            json_pack("{ss ss ss ss}", "name", c->name, "type", column_type_names[c->type], "unit",
                      c->unit, "meaning", c->meaning);
        write_value(i ? ",\n  " : "\n  ", description, 0, out);
    }
    fputs("],\n \"rows\": [", out);
    json_t *object = json_object();
    for (size_t row = 0, rows = table_rows(t); row < rows; row++) {
        for (size_t i = 0; i < t->columns.count; i++) {
            const column *c = &t->columns.items[i];
            json_object_set_new_nocheck(object, c->name, encode_cell(c, table_cell(t, row, i)));
        }
        write_value(row ? ",\n  " : "\n  ", json_incref(object), 0, out);
    }
    json_decref(object);
    fputs("]}", out);
}

static json_t *encode_description(const results *r) {
    json_t *settings = json_object(), *notes = json_array();
    for (size_t i = 0; i < r->settings.count; i++) {
        const results_setting *setting = &r->settings.items[i];
        json_object_set_new(settings, setting->key, json_string(setting->value));
    }
    for (size_t i = 0; i < r->notes.count; i++)
        json_array_append_new(notes, json_string(r->notes.items[i]));
    return json_pack("{si ss ss ss so so so}", "format_version", RESULTS_FORMAT_VERSION,
                     "tool_version", r->tool_version, "command", r->command, "trace", r->trace_name,
                     "trace_checksum", json_sprintf("%016" PRIx64, r->trace_checksum), "settings",
                     settings, "notes", notes);
}

void results_write_json(const results *r, const table *only, FILE *out) {
    write_value("{", encode_description(r), JSON_EMBED, out);
    fputs(",\n\"tables\": {", out);
    const char *separator = "";
    for (size_t i = 0; i < r->tables.count; i++) {
        const table *t = r->tables.items[i];
        if (only ? t != only : (t->flags & TABLE_TEXT_ONLY) != 0)
            continue;
        fputs(separator, out);
        write_table(t, out);
        separator = ",";
    }
    fputs("}}\n", out);
}
