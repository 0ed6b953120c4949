// Coalescing from the addresses themselves. Compiled for each instruction set.
#include "analyzer/lanes/coalesce.h"
#include "base/simd.h"

static int ascending(const void *a, const void *b) {
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

// Returns the number of addresses in `c->sorted`, which may have lost repeats.
static uint32_t sort_addresses(coalescer *c, const uint64_t *addresses, uint32_t count) {
    if (count > WS_LANES) {
        memcpy(c->sorted, addresses, count * sizeof *addresses);
        qsort(c->sorted, count, sizeof *addresses, ascending);
        return count;
    }
    uint64_t places[WS_LANES], placed[WS_LANES], filled = 0;
    simd_count_below(addresses, count, places);
    for (uint32_t i = 0; i < count; i++) {
        placed[places[i]] = addresses[i];
        filled |= UINT64_C(1) << places[i];
    }
    uint32_t distinct = 0;
    FOR_EACH_BIT (place, filled)
        c->sorted[distinct++] = placed[place];
    return distinct;
}

// Adds to the last line or starts a new one, without a branch: which it is cannot be predicted.
ALWAYS_INLINE void add_part(line_access *lines, uint32_t *count, line_access *last,
                            line_access part) {
    uint32_t same = 0U - (part.line == last->line);
    part.sectors |= last->sectors & same;
    part.granules |= last->granules & same;
    *count += 1 + same;
    lines[*count - 1] = *last = part;
}

// For lanes that may cross from one line into others.
static uint32_t merge_spans(coalescer *c, const uint64_t *addresses, uint32_t count, uint32_t width,
                            uint64_t origin) {
    uint64_t line_end = (UINT64_C(1) << c->layout.line_shift) - 1;
    uint64_t next = origin + addresses[0];
    line_access last = {.line = ~(next >> c->layout.line_shift)};
    uint32_t lines = 0;
    for (uint32_t i = 0; i < count; i++) {
        // Of this lane's bytes, those that the lane before did not cover.
        uint64_t fresh = i ? MIN(addresses[i] - addresses[i - 1], width) : width;
        next = origin + addresses[i] + width - fresh;
        while (fresh) {
            uint64_t bytes = MIN(fresh, (next | line_end) - next + 1);
            add_part(c->lines, &lines, &last, line_part(c->layout, next, next + bytes - 1));
            next += bytes;
            fresh -= bytes;
        }
    }
    return lines;
}

uint32_t ISA(coalesce_lanes)(coalescer *c, const uint64_t *addresses, uint32_t count,
                             uint32_t width, uint64_t origin) {
    const line_layout layout = c->layout;
    bool sorted = true;
    uint64_t crossings = 0, before = 0;
    for (uint32_t i = 0; i < count; i++) {
        sorted &= before <= addresses[i];
        before = addresses[i];
        crossings |= (origin + before) ^ (origin + before + width - 1);
    }
    if (!sorted) {
        count = sort_addresses(c, addresses, count);
        addresses = c->sorted;
    }
    if (UNLIKELY(crossings >> layout.line_shift))
        return merge_spans(c, addresses, count, width, origin);
    line_access last = {.line = ~((origin + addresses[0]) >> layout.line_shift)};
    line_access *out = c->lines;
    uint32_t lines = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t first = origin + addresses[i];
        add_part(out, &lines, &last, line_part(layout, first, first + width - 1));
    }
    return lines;
}
