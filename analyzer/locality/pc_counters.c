#include "analyzer/locality/pc_counters.h"

#include "base/demangle.h"

#include <inttypes.h>
#include <omp.h>

pc_catalog pc_catalog_new(const trace *t) {
    pc_catalog c = {{BY_PC, .trace = t, .kernel_names = NEW(char *, t->kernels.count)},
                    kh_init(texts),
                    NEW(uint32_t *, t->kernels.count)};
    VECTOR_PUSH(c.rows.groups, (tally_group){0});
    return c;
}

void pc_catalog_free(pc_catalog *c) {
    for (size_t kernel = 0; kernel < c->rows.trace->kernels.count; kernel++)
        free(c->of_kernel[kernel]);
    free(c->of_kernel);
    text_map_free(c->number_of_key);
    tally_free(&c->rows);
}

const uint32_t *pc_catalog_meet(pc_catalog *c, size_t launch) {
    const trace_kernel *kernel = trace_kernel_of(c->rows.trace, launch);
    size_t k = (size_t)(kernel - c->rows.trace->kernels.items);
    if (c->of_kernel[k])
        return c->of_kernel[k];
    const char *name = c->rows.kernel_names[k] = demangle(kernel->name);
    c->of_kernel[k] = NEW(uint32_t, kernel->sites.count);
    // Names can be kilobytes long, so a key has the number of the first kernel with the name.
    uint64_t *first = text_map_at(c->number_of_key, name);
    uint64_t namesake = *first = *first ? *first : k + 1;
    for (size_t i = 0; i < kernel->sites.count; i++) {
        const ws_site *site = &kernel->sites.items[i];
        char *key = text_format("%" PRIx64 "\n%" PRIx64 " %s", namesake, site->pc,
                                site->opcode ? site->opcode : "");
        uint64_t *number = text_map_at(c->number_of_key, key);
        free(key);
        if (!*number) {
            *number = c->rows.groups.count;
            VECTOR_PUSH(c->rows.groups, (tally_group){launch, name, .site = site});
        }
        c->of_kernel[k][i] = (uint32_t)*number;
    }
    return c->of_kernel[k];
}

const char *pc_catalog_kernel(const pc_catalog *c, size_t launch) {
    return c->rows.kernel_names[c->rows.trace->launches.items[launch].info.kernel];
}

void add_pc_columns(table *out) {
    add_group_columns(out, BY_PC);
    out->columns.items[table_column(out, "opcode")].flags |= COLUMN_DATA_ONLY;
}

void put_pc(table *out, const pc_catalog *c, uint32_t pc) {
    put_group(out, &c->rows, pc == NO_PC ? NULL : &c->rows.groups.items[pc]);
}

pc_counters pc_counters_new(size_t width) {
    return (pc_counters){width, .threads = NEW(count_list, (size_t)omp_get_max_threads())};
}

void pc_counters_free(pc_counters *c) {
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        free(c->threads[thread].items);
    free(c->threads);
    free(c->total.items);
}

void pc_counters_cover(pc_counters *c, const pc_catalog *pcs) {
    enum { APART = 8 }; // from other threads' counts
    size_t count = pcs->rows.groups.count * c->width + APART;
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        VECTOR_COVER(c->threads[thread], count);
    VECTOR_COVER(c->total, count);
}

uint64_t *pc_counters_mine(const pc_counters *c) {
    return c->threads[omp_get_thread_num()].items;
}

const uint64_t *pc_counters_gather(pc_counters *c, uint32_t pc, uint64_t *sum) {
    uint64_t *total = c->total.items + pc * c->width;
    for (int thread = 0, threads = omp_get_max_threads(); thread < threads; thread++) {
        uint64_t *counts = c->threads[thread].items + pc * c->width;
        for (size_t i = 0; i < c->width; i++) {
            total[i] += counts[i];
            if (sum)
                sum[i] += counts[i];
            counts[i] = 0;
        }
    }
    return total;
}

void pc_counters_gather_launch(pc_counters *c, pc_catalog *pcs, size_t launch, uint64_t *sum) {
    const uint32_t *pc_of = pc_catalog_meet(pcs, launch);
    const trace_kernel *kernel = trace_kernel_of(pcs->rows.trace, launch);
    for (size_t site = 0; site < kernel->sites.count; site++)
        if (is_global_load(&kernel->sites.items[site]))
            pc_counters_gather(c, pc_of[site], sum);
}
