// Where a slice's messages lead. That follows from each message alone, so vector instructions work
// it out for a batch at a time.
#pragma once

#include "analyzer/caches/l2.h"

enum { ROUTE_BATCH = 64 };

typedef struct {
    // In the SM's own partition. The other's tag and set differ in bit 0.
    uint64_t tags[ROUTE_BATCH];
    uint32_t sets[ROUTE_BATCH], prints[ROUTE_BATCH];
    uint32_t fars[ROUTE_BATCH]; // 1 if the other partition is the line's home
    uint32_t open_reads[ROUTE_BATCH], open_lines[ROUTE_BATCH];
    uint64_t read_keys[ROUTE_BATCH], credits[ROUTE_BATCH];
    uint32_t kinds[ROUTE_BATCH], sectors[ROUTE_BATCH];
    uint32_t times[ROUTE_BATCH]; // their low halves
} routes;

// A constant `index` is what lets the loop be vectorised.
ALWAYS_INLINE void find_routes(const l2_cache *l2, uint32_t slice, set_index index,
                               const message *batch, size_t count, routes *restrict out) {
    const gpu *g = l2->gpu;
    const cache_shape shape = {l2->shape.sets, .index = index};
    const uint64_t far_bit = g->l2.partitions - 1, first_set = slice * l2->slice_sets;
    const uint64_t line_shift = l2->layout.line_shift, head_start = l2->head_start;
    const uint64_t window_start = l2->window_start;
    const uint64_t gpc_scale = g->gpcs * ((UINT64_C(1) << 32) / g->sms + 1); // per SM, times 2^32
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        uint64_t line = batch[i].line, label = batch[i].label;
        uint64_t sm = OF_LABEL(sm, label), partition = partition_of_sm(g, sm);
        uint64_t sectors = OF_LABEL(sectors, label), home = l2_home_of(line << line_shift);
        out->tags[i] = line << far_bit | partition;
        out->sets[i] = (uint32_t)((cache_set_of(shape, line) - first_set) << far_bit | partition);
        out->prints[i] = (uint32_t)cache_print_of(line);
        out->fars[i] = (uint32_t)((home & far_bit) ^ partition);
        out->read_keys[i] = line + ((sm * gpc_scale >> 32 << 8) + sectors) * GOLDEN_RATIO;
        out->open_reads[i] = (uint32_t)hash_below(out->read_keys[i], OPEN_READS);
        out->open_lines[i] = (uint32_t)hash_below(out->tags[i], OPEN_READS);
        out->credits[i] = OF_LABEL(flags, label) & L2_GOES_FIRST ? 0 : head_start;
        out->kinds[i] = (uint32_t)OF_LABEL(kind, label);
        out->sectors[i] = (uint32_t)sectors;
        out->times[i] = (uint32_t)(window_start + OF_LABEL(cycle, label));
    }
}
