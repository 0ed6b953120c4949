// Coalescing from the addresses themselves. Compiled for each instruction set.
#include "analyzer/lanes/coalesce.h"

static int ascending(const void *a, const void *b) {
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

// For any number of lanes, which may cross from one line into others.
static uint32_t merge_spans(coalescer *c, const uint64_t *addresses, uint32_t count, uint32_t width,
                            uint64_t origin) {
    addresses = memmove(c->addresses, addresses, count * sizeof *addresses);
    qsort(c->addresses, count, sizeof *addresses, ascending);
    uint64_t line_end = (UINT64_C(1) << c->layout.line_shift) - 1;
    line_access *end = c->lines;
    for (uint32_t i = 0; i < count; i++) {
        // Of this lane's bytes, those that the lane before did not cover.
        uint64_t fresh = i ? MIN(addresses[i] - addresses[i - 1], width) : width;
        uint64_t next = origin + addresses[i] + width - fresh;
        while (fresh) {
            uint64_t bytes = MIN(fresh, (next | line_end) - next + 1);
            line_access part = line_part(c->layout, next, next + bytes - 1);
            if (end == c->lines || end[-1].line != part.line)
                *end++ = part;
            end[-1].sectors |= part.sectors;
            end[-1].granules |= part.granules;
            next += bytes;
            fresh -= bytes;
        }
    }
    return (uint32_t)(end - c->lines);
}

// Works on `lanes` at once, a constant of at least `count`, so that each loop becomes a few vector
// instructions. Returns 0 if a lane crosses a line, or lies too far from the first.
ALWAYS_INLINE uint32_t merge_together(coalescer *c, const uint64_t *addresses, uint32_t count,
                                      uint32_t width, uint64_t origin, uint32_t lanes) {
    const line_layout layout = c->layout;
    const uint64_t line_shift = layout.line_shift, line_end = (UINT64_C(1) << line_shift) - 1;
    const uint64_t base_line = ((origin + addresses[0]) >> line_shift) - (UINT64_C(1) << 30);
    uint64_t padded[WS_LANES], misfits = 0;
    uint32_t distances[WS_LANES], offsets[WS_LANES];
    simd_copy_padded(padded, lanes, addresses, count);
#pragma omp simd reduction(| : misfits)
    for (uint32_t i = 0; i < lanes; i++) {
        uint64_t first = origin + padded[i], distance = (first >> line_shift) - base_line;
        misfits |= distance >> 31 | (first ^ (first + width - 1)) >> line_shift;
        distances[i] = (uint32_t)distance;
        offsets[i] = (uint32_t)(first & line_end);
    }
    if (UNLIKELY(misfits))
        return 0;

    // A lane's place is the number of lanes in lower lines.
    uint32_t places[WS_LANES];
    uint64_t touched[WS_LANES], merged[WS_LANES];
#pragma omp simd
    for (uint32_t i = 0; i < lanes; i++) {
        line_access part = line_part_at(layout, 0, offsets[i], offsets[i] + width - 1);
        touched[i] = part.sectors | (uint64_t)part.granules << 32;
        places[i] = 0;
        merged[i] = 0;
    }
    for (uint32_t other = 0; other < count; other++)
#pragma omp simd
        for (uint32_t i = 0; i < lanes; i++)
            places[i] += (int32_t)distances[other] < (int32_t)distances[i];

    uint32_t distance_at[WS_LANES], filled = 0;
    for (uint32_t i = 0; i < count; i++) {
        merged[places[i]] |= touched[i];
        distance_at[places[i]] = distances[i];
        filled |= 1U << places[i];
    }
    line_access *out = c->lines;
    FOR_EACH_BIT (place, filled)
        *out++ = (line_access){base_line + distance_at[place], (uint32_t)merged[place],
                               (uint32_t)(merged[place] >> 32)};
    return lane_count(filled);
}

uint32_t ISA(coalesce_lanes)(coalescer *c, const uint64_t *addresses, uint32_t count,
                             uint32_t width, uint64_t origin) {
    enum { FEW_LANES = 8 };
    uint32_t lines = 0;
    if (count <= FEW_LANES)
        lines = merge_together(c, addresses, count, width, origin, FEW_LANES);
    else if (count <= WS_LANES)
        lines = merge_together(c, addresses, count, width, origin, WS_LANES);
    return lines ? lines : merge_spans(c, addresses, count, width, origin);
}
