#include "analyzer/locality/pc_counters.h"

#include <omp.h>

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
