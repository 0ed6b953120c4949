#include "analyzer/what_ifs/effects.h"

#include "analyzer/counts/tally_table.h"

#define COMPARED(name, heading, unit, meaning)                                                     \
    {"recorded_" name, NULL, unit, meaning ", as recorded", COLUMN_COUNT, COLUMN_DATA_ONLY},       \
        {name, NULL, unit, meaning ", after the change", COLUMN_COUNT, COLUMN_DATA_ONLY}, {        \
        name "_share", heading, "", meaning ", as a share of those recorded", COLUMN_RATIO,        \
            COLUMN_OPTIONAL                                                                        \
    }

static const column columns[] = {
    COMPARED("iterations", "iterations", "iterations", "Warps' iterations of the changed loops"),
    COMPARED("requests", "requests", "requests", "Global and local requests"),
    COMPARED("sectors", "sectors", "sectors", "Their sectors"),
    COMPARED("smem_wavefronts", "wavefronts", "wavefronts", "Shared-memory wavefronts"),
    {"changed", NULL, "", "What was changed", COLUMN_TEXT, COLUMN_PROSE},
};

static void put_compared(table *out, uint64_t before, uint64_t after) {
    table_put_count(out, before);
    table_put_count(out, after);
    table_put_ratio(out, (double)after, (double)before);
}

void effects_report(const char *what_if, const kernel_names *kernels, const what_if_effect *effects,
                    results *r) {
    table *out = results_table(r, "what_ifs");
    if (!out) {
        out = results_add_table(r, "what_ifs", "After the change, as a share of what was recorded");
        table_add_column(out, what_if_column);
        table_add_column(out, key_columns[KERNEL_KEY]);
        table_add_columns(out, columns, COUNT_OF(columns));
    }
    size_t rows = table_rows(out);
    for (size_t k = 0; k < kernels->names.count; k++) {
        const what_if_effect *e = &effects[k];
        if (!e->changes[0])
            continue;
        table_put_text(out, what_if);
        table_put_text(out, kernels->names.items[k]);
        put_compared(out, e->iterations, e->new_iterations);
        put_compared(out, e->before.requests, e->after.requests);
        put_compared(out, e->before.sectors, e->after.sectors);
        put_compared(out, e->before.wavefronts, e->after.wavefronts);
        table_put_text(out, e->changes);
    }
    if (table_rows(out) == rows)
        results_note(r, "%s found nothing to change.", what_if);
    out->flags = table_rows(out) ? 0 : TABLE_DATA_ONLY;
}
