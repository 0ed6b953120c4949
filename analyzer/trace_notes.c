#include "analyzer/trace_notes.h"

#include "base/demangle.h"

void trace_describe(const trace *t, const bool *selected, results *r) {
    results_set_trace(r, t->name, t->checksum);
    for (size_t i = 0; i < t->notes.count; i++)
        results_note(r, "%s", t->notes.items[i]);
    bool *noted = NEW(bool, t->kernels.count);
    for (size_t launch = 0; launch < t->launches.count; launch++) {
        const trace_kernel *kernel = trace_kernel_of(t, launch);
        bool *done = &noted[kernel - t->kernels.items];
        if ((selected && !selected[launch]) || *done || !kernel->notes.count)
            continue;
        *done = true;
        char *name = short_name(kernel->name, NOTED_NAME_WIDTH);
        for (size_t i = 0; i < kernel->notes.count; i++)
            results_note(r, "%s: %s", name, kernel->notes.items[i]);
        free(name);
    }
    free(noted);
}
