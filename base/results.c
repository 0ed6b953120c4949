#include "base/results.h"

results *results_new(const char *command) {
    results *r = NEW(results, 1);
    r->command = text_as_utf8(command);
    r->tool_version = text_copy(WS_VERSION);
    r->trace_name = text_copy("");
    return r;
}

void results_free(results *r) {
    if (!r)
        return;
    for (size_t i = 0; i < r->tables.count; i++)
        table_free(r->tables.items[i]);
    for (size_t i = 0; i < r->settings.count; i++) {
        free(r->settings.items[i].key);
        free(r->settings.items[i].value);
    }
    free(r->tables.items);
    text_list_free(&r->notes);
    free(r->settings.items);
    free(r->command);
    free(r->tool_version);
    free(r->trace_name);
    free(r);
}

void results_set_trace(results *r, const char *name, uint64_t checksum) {
    free(r->trace_name);
    r->trace_name = text_as_utf8(name);
    r->trace_checksum = checksum;
}

table *results_add_table(results *r, const char *name, const char *title) {
    table *t = table_new(name, title);
    VECTOR_PUSH(r->tables, t);
    return t;
}

void results_note(results *r, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *note = text_format_utf8(format, arguments);
    va_end(arguments);
    if (text_list_holds(&r->notes, note))
        free(note);
    else
        VECTOR_PUSH(r->notes, note);
}

static results_setting *find_setting(const results *r, const char *key) {
    for (size_t i = 0; i < r->settings.count; i++)
        if (strcmp(r->settings.items[i].key, key) == 0)
            return &r->settings.items[i];
    return NULL;
}

void results_set(results *r, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *value = text_format_utf8(format, arguments);
    va_end(arguments);
    results_setting *earlier = find_setting(r, key);
    if (earlier) {
        free(earlier->value);
        earlier->value = value;
    } else {
        VECTOR_PUSH(r->settings, (results_setting){text_as_utf8(key), value});
    }
}

const char *results_get(const results *r, const char *key) {
    const results_setting *setting = find_setting(r, key);
    return setting ? setting->value : NULL;
}

table *results_table(const results *r, const char *name) {
    for (size_t i = 0; i < r->tables.count; i++) {
        table *t = r->tables.items[i];
        if (!(t->flags & TABLE_TEXT_ONLY) && strcmp(t->name, name) == 0)
            return t;
    }
    return NULL;
}
