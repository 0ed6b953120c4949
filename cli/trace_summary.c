#include "cli/trace_summary.h"

#include "analyzer/trace_notes.h"
#include "base/number.h"

uint64_t trace_records(const trace *t) {
    uint64_t records = 0;
    for (size_t i = 0; i < t->launches.count; i++)
        records += t->launches.items[i].records;
    return records;
}

void print_trace_size(FILE *out, const char *verdict, const char *name, const trace *t) {
    uint64_t records = trace_records(t);
    fprintf(out, "%s %s: %s launch%s, %s record%s, %s as .wst\n", verdict, name,
            number_grouped(t->launches.count).text, t->launches.count == 1 ? "" : "es",
            number_grouped(records).text, records == 1 ? "" : "s",
            number_bytes(t->file_bytes).text);
    print_trace_notes(out, t);
}

void print_trace_notes(FILE *out, const trace *t) {
    results *r = results_new("");
    trace_describe(t, NULL, r);
    results_write_notes(r, out);
    results_free(r);
}
