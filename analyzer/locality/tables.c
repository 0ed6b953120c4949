// What the tables of the analyses have in common.
#include "analyzer/locality/analysis.h"

table *add_launch_table(locality_run *run, const char *name, const char *title,
                        const column *columns, size_t count) {
    table *out = results_add_table(run->results, name, title);
    out->text_rows = TEXT_LAUNCHES;
    add_group_columns(out, BY_LAUNCH);
    table_add_columns(out, columns, count);
    return out;
}

table *add_pc_table(locality_run *run, const char *name, const char *title, const column *columns,
                    size_t count) {
    table *out = results_add_table(run->results, name, title);
    out->text_rows = TEXT_ROWS;
    add_pc_columns(out);
    table_add_columns(out, columns, count);
    return out;
}

table *add_plain_table(locality_run *run, const char *name, const char *title,
                       const column *columns, size_t count, unsigned flags) {
    table *out = results_add_table(run->results, name, title);
    out->flags = flags;
    table_add_columns(out, columns, count);
    return out;
}

void put_launch(table *out, const locality_run *run) {
    table_put_count(out, run->start.launch + 1);
    table_put_text(out, run->kernel_name);
}

void put_counts(table *out, const uint64_t *counts, size_t count) {
    for (size_t i = 0; i < count; i++)
        table_put_count(out, counts[i]);
}
