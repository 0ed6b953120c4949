#include "base/sort.h"
#include "traces/wst/records.h"

// A delta is its length, which zstd codes well, and its bits below the top one, which are noise.
// The bits gather in a register: bytes stored one by one would have to be read back for the next.
static void put_deltas(record_encoder *e, const uint64_t *deltas, uint32_t count) {
    uint64_t all = UINT64_C(1) << 63;
    for (uint32_t i = 0; i < count; i++)
        all |= deltas[i];
    int shift = __builtin_ctzll(all);
    put_varint(&e->columns[COLUMN_OF_FIELDS], (uint64_t)shift);
    byte_buffer *sizes = &e->columns[COLUMN_OF_SIZES], *bits = &e->columns[COLUMN_OF_BITS];
    VECTOR_RESERVE(*sizes, count);
    VECTOR_RESERVE(*bits, (count + 2) * sizeof(uint64_t));
    uint8_t *size_at = sizes->items + sizes->count, *at = bits->items + e->bit_count / 8;
    unsigned used = e->bit_count % 8;
    uint64_t pending = used ? *at : 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t code = zigzag((uint64_t)((int64_t)deltas[i] >> shift));
        unsigned low_bits = 63 - (unsigned)__builtin_clzll(code | 1);
        uint64_t value = code & ~(UINT64_C(1) << low_bits);
        size_at[i] = (uint8_t)(low_bits + (code != 0));
        pending |= value << used;
        memcpy(at, &pending, sizeof pending);
        unsigned total = used + low_bits;
        pending = LIKELY(total < 64) ? pending >> (total & ~7U) : value >> (64 - used);
        at += total / 8;
        used = total % 8;
    }
    *at = (uint8_t)pending;
    sizes->count += count;
    e->bit_count = (uint64_t)(at - bits->items) * 8 + used;
    bits->count = (e->bit_count + 7) / 8;
}

static unsigned encode_list(record_encoder *e, const record *r, const site_history *h,
                            const site_history *previous, bool entry) {
    uint64_t own[WS_LANES] = {0}, neighbour[WS_LANES] = {0};
    uint64_t before = h->lanes[__builtin_ctz(r->mask)];
    bool shifted = true, same_offset = true;
    unsigned own_bits = 0, neighbour_bits = 0;
    uint32_t count = 0;
    FOR_EACH_BIT (lane, r->mask) {
        uint64_t address = r->tail[count];
        own[count] = address - h->lanes[lane];
        neighbour[count] = address - before;
        before = address;
        shifted &= own[count] == own[0];
        same_offset &= address - previous->lanes[lane] == h->offset;
        own_bits += bit_length(zigzag(own[count]));
        neighbour_bits += bit_length(zigzag(neighbour[count]));
        count++;
    }
    if (shifted && own[0] == h->step[entry])
        return SAME_STEP;
    if (same_offset)
        return SAME_OFFSET;
    if (shifted) {
        put_varint(&e->columns[COLUMN_OF_STEPS], zigzag(own[0]));
        return NEW_STEP;
    }
    bool from_neighbour = neighbour_bits < own_bits;
    put_deltas(e, from_neighbour ? neighbour : own, count);
    return LANE_DELTAS | (from_neighbour ? FROM_NEIGHBOUR : 0);
}

static unsigned encode_strides(record_encoder *e, const record *r, site_history *h) {
    if (r->lane_stride == h->lane_stride && r->row_stride == h->row_stride &&
        r->row_shift == h->row_shift)
        return 0;
    byte_buffer *fields = &e->columns[COLUMN_OF_FIELDS];
    put_varint(fields, zigzag((uint64_t)(h->lane_stride = r->lane_stride)));
    put_varint(fields, zigzag((uint64_t)(h->row_stride = r->row_stride)));
    put_varint(fields, h->row_shift = r->row_shift);
    return NEW_STRIDES;
}

static unsigned encode_base(record_encoder *e, const record *r, const site_history *h,
                            const site_history *previous, bool entry) {
    uint64_t step = r->base - history_origin(h, entry);
    if (step == h->step[entry])
        return SAME_STEP;
    if (r->base - previous->base == h->offset)
        return SAME_OFFSET;
    put_varint(&e->columns[COLUMN_OF_STEPS], zigzag(step));
    return NEW_STEP;
}

static unsigned encode_mask(record_encoder *e, const record *r, const site_history *h) {
    if (r->mask == e->mask)
        return 0;
    if (r->mask == h->mask)
        return MASK_OF_SITE;
    uint32_t change = r->mask ^ e->mask;
    put_bytes(&e->columns[COLUMN_OF_MASKS], &change, sizeof change);
    return NEW_MASK;
}

// Makes the site's slot the successor of `previous`.
static unsigned encode_site(record_encoder *e, uint32_t site, uint32_t previous) {
    VECTOR_COVER(e->slot_of_site, site + 1);
    uint32_t *slot = &e->slot_of_site.items[site];
    if (*slot && *slot == e->history.items[previous].successor)
        return 0;
    put_varint(&e->columns[COLUMN_OF_FIELDS], *slot);
    if (!*slot) {
        put_varint(&e->columns[COLUMN_OF_FIELDS], site);
        *slot = (uint32_t)e->history.count;
        history_add(&e->history, site);
    }
    e->history.items[previous].successor = *slot;
    return NEW_SITE;
}

// Returns the record's slot.
static uint32_t encode_record(record_encoder *e, const record *r, uint32_t previous_slot,
                              uint32_t run) {
    unsigned control = encode_site(e, r->site, previous_slot);
    const site_history *previous = &e->history.items[previous_slot];
    uint32_t slot = previous->successor;
    site_history *h = &e->history.items[slot];
    bool entry = h->run != run;
    h->run = run;
    if (r->gap != h->gap) {
        control |= NEW_GAP;
        put_varint(&e->columns[COLUMN_OF_FIELDS], h->gap = r->gap);
    }
    control |= encode_mask(e, r, h);
    e->mask = h->mask = r->mask;
    if (r->listed) {
        control |= LISTED | encode_list(e, r, h, previous, entry);
        history_take_list(h, previous, entry, r->mask, r->tail);
    } else {
        control |= encode_strides(e, r, h) | encode_base(e, r, h, previous, entry);
        history_take_base(h, previous, entry, r->base);
    }
    if (r->timed) {
        put_varint(&e->columns[COLUMN_OF_TIMES], zigzag(record_time(r) - e->time));
        e->time = record_time(r);
    }
    VECTOR_PUSH(e->columns[COLUMN_OF_CONTROLS], (uint8_t)control);
    return slot;
}

static void start_frame(record_encoder *e) {
    for (size_t slot = 1; slot < e->history.count; slot++)
        e->slot_of_site.items[e->history.items[slot].site] = 0;
    e->history.count = 0;
    history_add(&e->history, 0);
    for (int column = 0; column < WST_COLUMNS; column++)
        e->columns[column].count = 0;
    e->bit_count = e->time = 0;
    e->mask = UINT32_MAX;
}

void wst_encode_records(record_encoder *e, const uint64_t *words, const stored_run *runs,
                        size_t run_count) {
    start_frame(e);
    uint64_t next_warp = 0;
    for (size_t i = 0; i < run_count; i++) {
        record_run run = {.begin = (const record *)(words + runs[i].begin),
                          .end = (const record *)(words + runs[i].end)};
        uint32_t slot = 0;
        uint64_t records = 0;
        FOR_EACH_RECORD (r, &run) {
            slot = encode_record(e, r, slot, (uint32_t)i + 1);
            records++;
        }
        byte_buffer *column = &e->columns[COLUMN_OF_RUNS];
        put_varint(column, runs[i].warp_number - next_warp);
        put_varint(column, (uint32_t)(runs[i].sm + 1));
        put_varint(column, records);
        next_warp = runs[i].warp_number + 1;
    }
}

void record_encoder_free(record_encoder *e) {
    for (int column = 0; column < WST_COLUMNS; column++)
        free(e->columns[column].items);
    free(e->history.items);
    free(e->slot_of_site.items);
}
