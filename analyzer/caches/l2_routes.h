// Where a slice's messages lead. That follows from each message alone, so vector instructions work
// it out for a batch at a time.
#pragma once

#include "analyzer/caches/l2.h"

enum { ROUTE_BATCH = 64 };

typedef struct {
    // In the SM's own partition. The other's tag and set differ in bit 0.
    uint64_t tags[ROUTE_BATCH], sets[ROUTE_BATCH], prints[ROUTE_BATCH];
    uint64_t fars[ROUTE_BATCH]; // 1 if the other partition is the line's home
    uint64_t read_keys[ROUTE_BATCH], open_reads[ROUTE_BATCH], open_lines[ROUTE_BATCH];
} routes;

// A constant `index` is what lets the loop be vectorised.
ALWAYS_INLINE void find_routes(const l2_cache *l2, uint32_t slice, set_index index,
                               const message *batch, size_t count, routes *restrict out) {
    const gpu *g = l2->gpu;
    const cache_shape shape = {l2->shape.sets, .index = index};
    const uint64_t far_bit = g->l2.partitions - 1, first_set = slice * l2->slice_sets;
    const uint64_t line_shift = l2->layout.line_shift;
    const uint64_t gpc_scale = g->gpcs * ((UINT64_C(1) << 32) / g->sms + 1); // per SM, times 2^32
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        uint64_t line = batch[i].line, label = batch[i].label;
        uint64_t sm = label >> LABEL_SHIFT(sm) & UINT16_MAX, partition = partition_of_sm(g, sm);
        uint64_t sectors = label >> LABEL_SHIFT(sectors) & UINT8_MAX;
        uint64_t home = l2_home_of(line << line_shift);
        out->tags[i] = line << far_bit | partition;
        out->sets[i] = (cache_set_of(shape, line) - first_set) << far_bit | partition;
        out->prints[i] = cache_print_of(line);
        out->fars[i] = (home & far_bit) ^ partition;
        out->read_keys[i] = line + ((sm * gpc_scale >> 32 << 8) + sectors) * GOLDEN_RATIO;
        out->open_reads[i] = hash_below(out->read_keys[i], OPEN_READS);
        out->open_lines[i] = hash_below(out->tags[i], OPEN_READS);
    }
}
