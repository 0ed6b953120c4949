// All that a command found: its tables, its notes, and what is needed to reproduce them.
#pragma once

#include "base/table.h"
#include "base/text.h"

#include <stdio.h>

enum { RESULTS_FORMAT_VERSION = 1 }; // of the JSON and HDF5 layouts

typedef struct {
    char *key, *value;
} results_setting;

typedef struct {
    char *command;      // such as "analyze"
    char *tool_version; // of the warpsight that made them
    char *trace_name;   // "" if they are not of one trace
    uint64_t trace_checksum;
    VECTOR(table *) tables;
    text_list notes;
    VECTOR(results_setting) settings;
} results;

results *results_new(const char *command);
void results_free(results *r);

void results_set_trace(results *r, const char *name, uint64_t checksum);
// Tables keep the order in which they were added. CSV gives the first that is not text-only,
// unless --table names another. Names differ, except those of text-only tables.
table *results_add_table(results *r, const char *name, const char *title);
// A sentence for the user: the GPU chosen, an assumption. A repeated note is kept once.
void results_note(results *r, const char *format, ...) PRINTF_LIKE(2);
// A setting that the results depend on. A key that is set again takes the new value.
void results_set(results *r, const char *key, const char *format, ...) PRINTF_LIKE(3);

// These give NULL if there is none of that name. Text-only tables are not found.
table *results_table(const results *r, const char *name);
const char *results_get(const results *r, const char *key);

// With `only`, the writers give just that table, and the text has all its rows.
// The caller checks `out` for a failed write.
void results_write_text(const results *r, const table *only, FILE *out);
void results_write_json(const results *r, const table *only, FILE *out);
void results_write_notes(const results *r, FILE *out);
void table_write_csv(const table *t, FILE *out);
// One field, for a writer of rows that no table could hold.
void csv_write_text(const char *text, FILE *out);
