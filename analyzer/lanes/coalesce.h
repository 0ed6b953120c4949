// Turns a record's lanes into the lines and sectors that they touch, in ascending order.
#pragma once

#include "analyzer/lanes/shape_memo.h"
#include "base/hash.h"
#include "base/isa.h"
#include "base/simd.h"

enum { MAX_SECTORS_PER_LINE = 8, GRANULES_PER_LINE = 32 };
enum { LOCAL_WORD_BYTES = 4, LOCAL_ROW_BYTES = WS_LANES * LOCAL_WORD_BYTES };

typedef struct {
    uint64_t line; // address / line size
    uint32_t sectors;
    uint32_t granules; // which 32nds of the line, or bytes of a shorter one: to see partial stores
} line_access;

typedef struct {
    unsigned line_shift, sector_shift, granule_shift; // sizes as powers of two
    uint32_t last_granules;                           // that of each sector
} line_layout;

line_layout line_layout_of(uint64_t line_bytes, uint64_t sector_bytes);

// Bits `first` to `last`.
static inline uint32_t bit_span(uint64_t first, uint64_t last) {
    return (2U << (uint32_t)last) - (1U << (uint32_t)first);
}

// The part of a line from byte `first` to `last`.
static inline line_access line_part_at(line_layout layout, uint64_t line, uint32_t first,
                                       uint32_t last) {
    return (line_access){line, bit_span(first >> layout.sector_shift, last >> layout.sector_shift),
                         bit_span(first >> layout.granule_shift, last >> layout.granule_shift)};
}

// The same from address to address.
static inline line_access line_part(line_layout layout, uint64_t first, uint64_t last) {
    uint64_t line = first >> layout.line_shift, start = line << layout.line_shift;
    return line_part_at(layout, line, (uint32_t)(first - start), (uint32_t)(last - start));
}

// Where a warp's addresses lie in the one space that the caches see. Contexts share no lines.
static inline uint64_t global_origin(uint32_t context) {
    return (uint64_t)context << 48;
}

// Each warp slot of the GPU has a stack of its own. How far apart they lie on hardware depends on
// the program and is in no trace, so they start at scattered rows.
static inline uint64_t local_origin(uint32_t context, uint64_t warp_slot) {
    return (UINT64_C(1) << 63) + global_origin(context) + (warp_slot << 32) +
           hash_below(warp_slot, 1 << 20) * LOCAL_ROW_BYTES;
}

// Within a stack. It is interleaved: a row holds one word of every lane.
static inline uint64_t local_address(uint64_t offset) {
    return offset / LOCAL_WORD_BYTES * LOCAL_ROW_BYTES + offset % LOCAL_WORD_BYTES;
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
    uint64_t ticket; // its slot, in the low bits. No other shape of any memo has had the same
    uint32_t count, sectors;
    line_access lines[WS_LANES]; // counted from the line of the base
} coalesced_shape;

// For one thread.
struct coalescer {
    line_access *lines; // the result, until the next call
    size_t most_lines;
    line_layout layout;
    lane_merger *merge;
    uint64_t *addresses;
    uint64_t last_ticket;
    coalesced_shape memo[MEMO_SHAPES];
};

coalescer *coalescer_new(line_layout layout);
void coalescer_free(coalescer *c);

uint32_t coalesce_afresh(coalescer *c, const record *r, const ws_site *site, uint64_t origin);
// Returns the entry for the key, or NULL if the shape has too many lines to keep.
const coalesced_shape *coalesce_new_shape(coalescer *c, const record *r, const ws_site *site,
                                          shape_key key);

static inline uint32_t sectors_of(const line_access *lines, uint32_t count) {
    uint32_t sectors = 0;
    for (uint32_t i = 0; i < count; i++)
        sectors += lane_count(lines[i].sectors);
    return sectors;
}

// A record's lines, counted from `base_line`. They last until the coalescer is next used.
typedef struct {
    const line_access *lines;
    uint64_t base_line;
    uint32_t count, sectors;
} coalesced;

ALWAYS_INLINE coalesced coalesced_in(const coalescer *c, uint32_t count) {
    return (coalesced){c->lines, 0, count, sectors_of(c->lines, count)};
}

// Where the memo has the shape of a record that is not listed, if it has it.
typedef struct {
    const coalesced_shape *shape;
    shape_key key;
    uint64_t base_line;
} shape_place;

ALWAYS_INLINE shape_place coalescing_place(const coalescer *c, const record *r, const ws_site *site,
                                           bool local, uint64_t origin) {
    uint64_t base = origin + (local ? local_address(r->base) : r->base);
    uint64_t base_line = base >> c->layout.line_shift;
    shape_key key = shape_key_of(r, site->width, local ? 4 + r->base % LOCAL_WORD_BYTES : 0,
                                 base - (base_line << c->layout.line_shift));
    // Which lanes there are does not matter if they have one address.
    key.lanes |= 0U - (!local & !key.strides);
    return (shape_place){&c->memo[shape_slot(key)], key, base_line};
}

// Of a global or local record. Callers that know which it is gain by passing a constant `local`.
ALWAYS_INLINE coalesced coalesce_in_place(coalescer *c, const record *r, const ws_site *site,
                                          bool local, uint64_t origin) {
    if (r->listed)
        return coalesced_in(c,
                            local ? coalesce_afresh(c, r, site, origin)
                                  : c->merge(c, r->tail, lane_count(r->mask), site->width, origin));
    shape_place place = coalescing_place(c, r, site, local, origin);
    const coalesced_shape *shape = place.shape;
    if (UNLIKELY(!shape_keys_equal(shape->key, place.key)) &&
        !(shape = coalesce_new_shape(c, r, site, place.key)))
        return coalesced_in(c, coalesce_afresh(c, r, site, origin));
    return (coalesced){shape->lines, place.base_line, shape->count, shape->sectors};
}

// A record's lines, found in the memo ahead of time. They may be gone when they are wanted.
typedef struct {
    uint64_t base_line, ticket;
} foreseen_lines;

#define NO_TICKET UINT64_MAX

// Of a global record that is not listed. Returns what is probably its first line.
ALWAYS_INLINE uint64_t coalesce_foresee(const coalescer *c, const record *r, const ws_site *site,
                                        uint64_t origin, foreseen_lines *foreseen) {
    shape_place place = coalescing_place(c, r, site, false, origin);
    uint64_t absent = 0 - (uint64_t)!shape_keys_equal(place.shape->key, place.key);
    *foreseen = (foreseen_lines){place.base_line, place.shape->ticket | absent};
    return place.base_line + place.shape->lines->line;
}

// Returns false if they are gone, or were found in another thread's memo. If not, the first line
// was foreseen rightly.
ALWAYS_INLINE bool coalesce_recall(const coalescer *c, foreseen_lines foreseen, coalesced *found) {
    const coalesced_shape *shape = &c->memo[foreseen.ticket % MEMO_SHAPES];
    *found = (coalesced){shape->lines, foreseen.base_line, shape->count, shape->sectors};
    return shape->ticket == foreseen.ticket;
}

// Copies them to `to`, counted from 0, and returns that.
ALWAYS_INLINE line_access *coalesced_copy(coalesced found, line_access *to) {
    for (uint32_t i = 0; i < found.count; i++) {
        line_access part = found.lines[i];
        to[i] = (line_access){found.base_line + part.line, part.sectors, part.granules};
    }
    return to;
}

// Returns the number of `c->lines`.
ALWAYS_INLINE uint32_t coalesce(coalescer *c, const record *r, const ws_site *site,
                                uint64_t origin) {
    coalesced found = coalesce_in_place(c, r, site, site->space == WS_LOCAL, origin);
    if (found.lines != c->lines)
        coalesced_copy(found, c->lines);
    return found.count;
}

// The sectors whose granules are all in `granules`, and the reverse.
static inline uint32_t whole_sectors(line_layout layout, uint32_t granules) {
    // Adding 1 to a sector's other granules carries into its last only if they are all there.
    uint32_t lasts = layout.last_granules, firsts = lasts << 1 | 1;
    return simd_extract(((granules & ~lasts) + firsts) & granules, lasts);
}

static inline uint32_t granules_of(line_layout layout, uint32_t sectors) {
    unsigned per_sector = 1U << (layout.sector_shift - layout.granule_shift);
    uint32_t granules = 0;
    FOR_EACH_BIT (sector, sectors)
        granules |= bit_span(0, per_sector - 1) << sector * per_sector;
    return granules;
}
