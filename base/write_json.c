// Cells are written one at a time, so that a long table needs no tree of its own size.
#include "base/cell_text.h"
#include "base/results.h"

#include <inttypes.h>
#include <jansson.h>

// Takes over `value`.
static void write_value(const char *before, json_t *value, int flags, FILE *out) {
    fputs(before, out);
    json_dumpf(value, out, (size_t)(JSON_ENCODE_ANY | flags));
    json_decref(value);
}

static void write_cell(const column *c, cell value, FILE *out) {
    if (cell_is_blank(value))
        fputs_unlocked("null", out);
    else if (c->type == COLUMN_TEXT)
        write_value("", json_string(value.text), 0, out);
    else if (c->type == COLUMN_ADDRESS)
        fprintf(out, "\"%s\"", cell_exact_text(c, value).text);
    else
        fputs_unlocked(cell_exact_text(c, value).text, out);
}

static void write_rows(const table *t, FILE *out) {
    char **keys = NEW(char *, t->columns.count);
    for (size_t i = 0; i < t->columns.count; i++) {
        json_t *name = json_string(t->columns.items[i].name);
        char *encoded = json_dumps(name, JSON_ENCODE_ANY);
        keys[i] = text_format("%s%s: ", i ? ", " : "", encoded);
        free(encoded);
        json_decref(name);
    }
    for (size_t row = 0, rows = table_rows(t); row < rows; row++) {
        fputs_unlocked(row ? ",\n  {" : "\n  {", out);
        for (size_t i = 0; i < t->columns.count; i++) {
            fputs_unlocked(keys[i], out);
            write_cell(&t->columns.items[i], table_cell(t, row, i), out);
        }
        putc_unlocked('}', out);
    }
    for (size_t i = 0; i < t->columns.count; i++)
        free(keys[i]);
    free(keys);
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
    write_rows(t, out);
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
