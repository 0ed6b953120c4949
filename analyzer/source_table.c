#include "analyzer/source_table.h"

#include "base/text.h"

enum { LONGEST_LINE = 300 };

static const column columns[] = {
    {"file", "file", "", "The source file", COLUMN_TEXT, 0},
    {"line", "line", "", "The line, from 1", COLUMN_COUNT, COLUMN_ID},
    {"text", "text", "", "Its text, which loses its middle if it is very long", COLUMN_TEXT, 0},
};

static void mark_lines(const trace_kernel *kernel, const char *file, size_t context, bool *wanted,
                       size_t lines) {
    for (size_t i = 0; i < kernel->sites.count; i++) {
        const ws_site *site = &kernel->sites.items[i];
        if (!site->line || !site->file || strcmp(site->file, file) != 0)
            continue;
        size_t last = MIN(site->line + context, lines);
        for (size_t line = site->line - MIN(site->line, context); line <= last; line++)
            wanted[line] = true;
    }
}

static void put_line(table *out, const char *file, size_t line, const char *text) {
    char *whole = text_format("%.*s", (int)strcspn(text, "\r\n"), text);
    char *fitted = text_elide(whole, LONGEST_LINE);
    table_put_text(out, file);
    table_put_count(out, line);
    table_put_text(out, fitted);
    free(fitted);
    free(whole);
}

static void add_file(const trace *t, const trace_source *source, const bool *kernels,
                     uint32_t context, table *out) {
    VECTOR(const char *) starts = {0};
    for (const char *at = source->text; *at; at += *at == '\n') {
        VECTOR_PUSH(starts, at);
        at = strchrnul(at, '\n');
    }
    bool *wanted = NEW(bool, starts.count + 1);
    for (size_t i = 0; i < t->kernels.count; i++)
        if (kernels[i])
            mark_lines(&t->kernels.items[i], source->file, context, wanted, starts.count);
    for (size_t line = 1; line <= starts.count; line++)
        if (wanted[line])
            put_line(out, source->file, line, starts.items[line - 1]);
    free(wanted);
    free(starts.items);
}

void source_table_add(const trace *t, const bool *selected, uint32_t context, results *r) {
    table *out = results_add_table(r, "source", "Source lines near memory instructions");
    table_add_columns(out, columns, COUNT_OF(columns));
    out->flags = TABLE_DATA_ONLY;
    bool *kernels = NEW(bool, t->kernels.count);
    for (size_t i = 0; i < t->launches.count; i++)
        kernels[t->launches.items[i].info.kernel] |= selected[i];
    for (size_t i = 0; i < t->sources.count; i++)
        add_file(t, &t->sources.items[i], kernels, context, out);
    free(kernels);
}
