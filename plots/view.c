#include "plots/view.h"

#include "base/demangle.h"
#include "base/number.h"
#include "base/text.h"
#include "plots/query.h"

enum { KERNEL_NAME_WIDTH = 56, USUAL_SECTOR_BYTES = 32 };

void *view_keep(view *v, void *memory) {
    VECTOR_PUSH(v->own_memory, memory);
    return memory;
}

const char *view_format(view *v, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_utf8(format, arguments);
    va_end(arguments);
    return view_keep(v, text);
}

table *view_new_table(view *v) {
    table *t = table_new("", "");
    VECTOR_PUSH(v->own_tables, t);
    return t;
}

const table *view_table(view *v, const char *name) {
    const table *t = results_table(v->results, name);
    return t ? t : view_new_table(v);
}

// The first table that has all these columns; of a comparison, only its first configuration.
static const table *table_with(view *v, const char *const *names) {
    for (size_t i = 0; i < v->results->tables.count; i++) {
        const table *t = v->results->tables.items[i];
        const char *const *name = names;
        while (*name && has_column(t, *name))
            name++;
        if (!*name && !(t->flags & TABLE_TEXT_ONLY) && !has_column(t, "trace"))
            return where_like(v, t, CONFIGURATION, 0);
    }
    return NULL;
}

static const char *weight_column(const table *t) {
    static const char *const weights[] = {"est_cycles", "load_sectors", "accesses", "requests",
                                          "weight"};
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        if (column_max(t, weights[i]) > 0)
            return weights[i];
    return "rows";
}

static void find_kernels(view *v) {
    const table *by_launch = table_with(v, NAMES("launch", "kernel", "l1_load_misses"));
    const table *source = by_launch ? by_launch : table_with(v, NAMES("kernel", "l1_load_misses"));
    by_launch = by_launch ? by_launch : table_with(v, NAMES("launch", "kernel"));
    by_launch = by_launch ? by_launch : view_new_table(v);
    v->launches = sum_by(v, by_launch, NAMES("launch"));
    source = source ? source : table_with(v, NAMES("kernel"));
    v->kernels = sum_by(v, source ? source : by_launch, NAMES("kernel"));
    table_sort(v->kernels, weight_column(v->kernels), true);
}

view *view_new(const results *r) {
    view *v = NEW(view, 1);
    v->results = r;
    v->sector_bytes = view_size_setting(v, "l1.sector");
    v->sector_bytes = v->sector_bytes > 0 ? v->sector_bytes : USUAL_SECTOR_BYTES;
    bool has_l2 = view_size_setting(v, "l2.size") > 0;
    v->l2_sector_bytes = has_l2 ? view_size_setting(v, "l2.sector") : v->sector_bytes;
    find_kernels(v);
    size_t count = table_rows(v->kernels);
    const char **names = view_keep(v, NEW(const char *, count));
    for (size_t row = 0; row < count; row++)
        names[row] = table_text(v->kernels, row, "kernel");
    v->kernel_names = view_keep(v, short_names(names, count, KERNEL_NAME_WIDTH));
    for (size_t row = 0; row < count; row++)
        view_keep(v, v->kernel_names[row]);
    return v;
}

void view_free(view *v) {
    for (size_t i = 0; i < v->own_tables.count; i++)
        table_free(v->own_tables.items[i]);
    for (size_t i = 0; i < v->own_memory.count; i++)
        free(v->own_memory.items[i]);
    free(v->own_tables.items);
    free(v->own_memory.items);
    free(v);
}

size_t view_kernel_row(const view *v, const char *kernel) {
    return find_text(v->kernels, "kernel", kernel);
}

const char *view_kernel_name(view *v, const char *kernel) {
    size_t row = view_kernel_row(v, kernel);
    return row == NO_ROW ? view_keep(v, short_name(kernel, KERNEL_NAME_WIDTH))
                         : v->kernel_names[row];
}

const char *view_launch_kernel(const view *v, uint64_t launch) {
    size_t row = find_count(v->launches, "launch", launch);
    return row == NO_ROW ? "" : table_text(v->launches, row, "kernel");
}

uint64_t view_busiest_launch(view *v, const table *t, const char *kernel) {
    table *launches = sum_by(v, t, NAMES("launch"));
    const table *own = where_text(v, v->launches, "kernel", kernel);
    table_sort(launches, weight_column(launches), true);
    for (size_t row = 0; row < table_rows(launches); row++) {
        uint64_t launch = table_count(launches, row, "launch");
        if (table_rows(v->launches) == 0 || find_count(own, "launch", launch) != NO_ROW)
            return launch;
    }
    return 0;
}

double view_size_setting(const view *v, const char *key) {
    const char *text = results_get(v->results, key);
    uint64_t bytes = 0;
    return text && parse_size(text, &bytes, &(ws_error){0}) ? (double)bytes : 0;
}

uint64_t view_kernel_launches(const view *v, size_t row) {
    return table_count(v->kernels, row, has_column(v->kernels, "launch") ? "rows" : "launches");
}
