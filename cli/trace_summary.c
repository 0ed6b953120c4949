#include "cli/trace_summary.h"

#include "base/demangle.h"
#include "base/number.h"

enum { NAME_WIDTH = 40 };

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

void results_add_trace_notes(results *r, const trace *t, const bool *chosen) {
    for (size_t i = 0; i < t->notes.count; i++)
        results_note(r, "%s", t->notes.items[i]);
    bool *seen = NEW(bool, t->kernels.count + 1);
    for (size_t i = 0; i < t->launches.count; i++) {
        const trace_kernel *kernel = trace_kernel_of(t, i);
        if ((chosen && !chosen[i]) || !kernel->notes.count || seen[kernel - t->kernels.items])
            continue;
        seen[kernel - t->kernels.items] = true;
        char *name = short_name(kernel->name, NAME_WIDTH);
        for (size_t n = 0; n < kernel->notes.count; n++)
            results_note(r, "%s: %s", name, kernel->notes.items[n]);
        free(name);
    }
    free(seen);
}

void print_trace_notes(FILE *out, const trace *t) {
    results *r = results_new("");
    results_add_trace_notes(r, t, NULL);
    results_write_notes(r, out);
    results_free(r);
}
