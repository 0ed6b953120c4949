#include "analyzer/lanes/coalesce.h"

#include "base/sort.h"

line_layout line_layout_of(uint64_t line_bytes, uint64_t sector_bytes) {
    line_layout layout = {bit_length(line_bytes / 2), bit_length(sector_bytes / 2),
                          bit_length(line_bytes / GRANULES_PER_LINE / 2), 0};
    for (uint64_t end = sector_bytes; end <= line_bytes; end += sector_bytes)
        layout.last_granules |= 1U << ((end - 1) >> layout.granule_shift);
    return layout;
}

coalescer *coalescer_new(line_layout layout) {
    enum { TICKET_BITS = 48 };
    static _Atomic uint64_t made;
    size_t most_words = WS_LANES * (WS_MAX_WIDTH / LOCAL_WORD_BYTES);
    size_t most_lines = WS_LANES * ((WS_MAX_WIDTH >> layout.line_shift) + 2U) + 2 * most_words;
    coalescer *c = NEW(coalescer, 1);
    c->lines = reallocate(NULL, most_lines, sizeof(line_access));
    c->addresses = reallocate(NULL, most_words, sizeof(uint64_t));
    c->most_lines = most_lines;
    c->layout = layout;
    c->last_ticket = made++ << TICKET_BITS;
    c->merge = ISA_BEST(coalesce_lanes);
    return c;
}

void coalescer_free(coalescer *c) {
    free(c->lines);
    free(c->addresses);
    free(c);
}

uint32_t coalesce_afresh(coalescer *c, const record *r, const ws_site *site, uint64_t origin) {
    uint64_t scratch[WS_LANES] = {0};
    const uint64_t *address = record_addresses(r, scratch);
    bool local = site->space == WS_LOCAL;
    uint32_t piece = local ? MIN(site->width, LOCAL_WORD_BYTES) : site->width, count = 0;
    FOR_EACH_BIT (lane, r->mask) {
        for (uint32_t byte = 0; byte < site->width; byte += piece)
            c->addresses[count++] =
                origin +
                (local ? local_address(*address + byte) + lane * LOCAL_WORD_BYTES : *address);
        address++;
    }
    return c->merge(c, c->addresses, count, piece, 0);
}

const coalesced_shape *coalesce_new_shape(coalescer *c, const record *r, const ws_site *site,
                                          shape_key key) {
    // Worked out far from both ends of the address space, so the entry depends on its key alone.
    const uint64_t middle = UINT64_C(1) << 62;
    record moved = *r;
    moved.base = site->space == WS_LOCAL ? r->base % LOCAL_WORD_BYTES : 0;
    uint32_t count = coalesce_afresh(c, &moved, site, middle + key.alignment - moved.base);
    coalesced_shape *shape = &c->memo[shape_slot(key)];
    if (count > COUNT_OF(shape->lines))
        return NULL;
    shape->key = key;
    shape->ticket = (c->last_ticket += MEMO_SHAPES) + shape_slot(key);
    shape->count = count;
    shape->sectors = sectors_of(c->lines, count);
    for (uint32_t i = 0; i < count; i++) {
        shape->lines[i] = c->lines[i];
        shape->lines[i].line -= middle >> c->layout.line_shift;
    }
    return shape;
}
