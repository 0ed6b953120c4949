// Turns a record's lanes into the lines and sectors that they touch, in ascending order.
#pragma once

#include "analyzer/lanes/shape_memo.h"
#include "base/isa.h"

enum { MAX_SECTORS_PER_LINE = 8, GRANULES_PER_LINE = 32, LOCAL_WORD_BYTES = 4 };

typedef struct {
    uint64_t line; // address / line size
    uint32_t sectors;
    uint32_t granules; // which 32nds of the line, or bytes of a shorter one: to see partial stores
} line_access;

// Sizes as powers of two.
typedef struct {
    unsigned line_shift, sector_shift, granule_shift;
} line_layout;

line_layout line_layout_of(uint64_t line_bytes, uint64_t sector_bytes);

// Bits `first` to `last`.
static inline uint32_t bit_span(uint64_t first, uint64_t last) {
    return (uint32_t)((UINT64_C(2) << last) - (UINT64_C(1) << first));
}

// The part of one line from address `first` to `last`.
static inline line_access line_part(line_layout layout, uint64_t first, uint64_t last) {
    uint64_t line = first >> layout.line_shift, start = line << layout.line_shift;
    return (line_access){
        line,
        bit_span((first - start) >> layout.sector_shift, (last - start) >> layout.sector_shift),
        bit_span((first - start) >> layout.granule_shift, (last - start) >> layout.granule_shift)};
}

// Where a warp's addresses lie in the one space that the caches see. Contexts share no lines. Local
// memory is interleaved: word after word, each for every lane of every warp slot of the GPU.
static inline uint64_t global_origin(uint32_t context) {
    return (uint64_t)context << 48;
}

static inline uint64_t local_origin(uint32_t context, uint64_t warp_slot) {
    return (UINT64_C(1) << 63) + global_origin(context) + warp_slot * WS_LANES * LOCAL_WORD_BYTES;
}

// The program's own address of the first granule that is touched.
static inline uint64_t part_address(line_layout layout, const ws_launch *launch, line_access part) {
    return (part.line << layout.line_shift) - global_origin(launch->context) +
           ((uint64_t)__builtin_ctz(part.granules) << layout.granule_shift);
}

typedef struct coalescer coalescer;
// `count` addresses of `width` bytes, each moved by `origin`.
typedef uint32_t lane_merger(coalescer *c, const uint64_t *addresses, uint32_t count,
                             uint32_t width, uint64_t origin);
ISA_DECLARE(lane_merger, coalesce_lanes);

typedef struct {
    shape_key key;
    uint32_t count;
    line_access lines[WS_LANES]; // counted from the line of the base
} coalesced_shape;

// For one thread.
struct coalescer {
    line_access *lines; // the result, until the next call
    line_layout layout;
    uint64_t local_row_bytes; // from one of a thread's words to its next
    lane_merger *merge;
    uint64_t *addresses, *sorted;
    coalesced_shape memo[MEMO_SHAPES];
};

// `warp_slots` is the number that local_origin may be given.
coalescer *coalescer_new(line_layout layout, uint64_t warp_slots);
void coalescer_free(coalescer *c);

uint32_t coalesce_afresh(coalescer *c, const record *r, const ws_site *site, uint64_t origin);
// Returns the entry for `key`, or NULL if the shape has too many lines to keep.
const coalesced_shape *coalesce_new_shape(coalescer *c, const record *r, const ws_site *site,
                                          shape_key key, uint64_t line_offset);

static inline uint64_t local_address(const coalescer *c, uint64_t offset) {
    return (uint64_t)((int64_t)offset >> 2) * c->local_row_bytes + offset % LOCAL_WORD_BYTES;
}

// Of a global or local record. Returns the number of `c->lines`.
ALWAYS_INLINE uint32_t coalesce(coalescer *c, const record *r, const ws_site *site,
                                uint64_t origin) {
    bool local = site->space == WS_LOCAL;
    if (r->listed)
        return local ? coalesce_afresh(c, r, site, origin)
                     : c->merge(c, r->tail, lane_count(r->mask), site->width, origin);
    uint64_t base = origin + (local ? local_address(c, r->base) : r->base);
    uint64_t base_line = base >> c->layout.line_shift;
    uint64_t offset = base - (base_line << c->layout.line_shift);
    bool one_address = !(r->lane_stride | r->row_stride) && !local;
    if (one_address && !((offset + site->width - 1) >> c->layout.line_shift)) {
        c->lines[0] = line_part(c->layout, base, base + site->width - 1);
        return 1;
    }
    shape_key key =
        shape_key_of(r, site->width, local ? 4 + r->base % LOCAL_WORD_BYTES : 0, offset);
    const coalesced_shape *shape = &c->memo[shape_slot(key)];
    if (UNLIKELY(!shape_keys_equal(shape->key, key)) &&
        !(shape = coalesce_new_shape(c, r, site, key, offset)))
        return coalesce_afresh(c, r, site, origin);
    line_access *lines = c->lines;
    uint32_t count = shape->count;
    for (uint32_t i = 0; i < count; i++) {
        line_access part = shape->lines[i];
        lines[i] = (line_access){base_line + part.line, part.sectors, part.granules};
    }
    return count;
}

static inline uint32_t sectors_of(const line_access *lines, uint32_t count) {
    uint32_t sectors = 0;
    for (uint32_t i = 0; i < count; i++)
        sectors += lane_count(lines[i].sectors);
    return sectors;
}

// The sectors whose granules are all in `granules`, and the reverse.
static inline uint32_t whole_sectors(line_layout layout, uint32_t granules) {
    unsigned per_sector = 1U << (layout.sector_shift - layout.granule_shift);
    uint32_t sector = bit_span(0, per_sector - 1), whole = 0;
    for (unsigned i = 0; i < 1U << (layout.line_shift - layout.sector_shift); i++)
        whole |= (uint32_t)((granules >> i * per_sector & sector) == sector) << i;
    return whole;
}

static inline uint32_t granules_of(line_layout layout, uint32_t sectors) {
    unsigned per_sector = 1U << (layout.sector_shift - layout.granule_shift);
    uint32_t granules = 0;
    FOR_EACH_BIT (sector, sectors)
        granules |= bit_span(0, per_sector - 1) << sector * per_sector;
    return granules;
}
