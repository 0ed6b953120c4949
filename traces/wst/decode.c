// Compiled for each instruction set.
#include "traces/wst/records.h"

enum { PREFETCHED_WORDS = 256, PREFETCHED_RUNS = 32 };

typedef struct {
    byte_reader columns[WST_COLUMNS];
    uint64_t bit_at, time;
    uint32_t mask, sites;
    bool timed;
} decoder;

static _Thread_local frame_history thread_history;

// Up to 56 bits. The slack after a payload makes this safe to the end of the current record.
ALWAYS_INLINE uint64_t peek_bits(const uint8_t *bits, uint64_t at, unsigned count) {
    uint64_t word = 0;
    memcpy(&word, bits + at / 8, sizeof word);
    return word >> (at % 8) & ((UINT64_C(1) << count) - 1);
}

ALWAYS_INLINE uint64_t get_delta(const uint8_t *bits, uint64_t *at, unsigned size) {
    unsigned count = (size - (size != 0)) & 63;
    uint64_t low = LIKELY(count <= 56)
                       ? peek_bits(bits, *at, count)
                       : peek_bits(bits, *at, 32) | peek_bits(bits, *at + 32, count - 32) << 32;
    *at += count;
    return unzigzag((uint64_t)(size != 0) << count | low);
}

static bool decode_deltas(decoder *d, const site_history *h, bool from_neighbour, record *r) {
    uint64_t shift = get_varint(&d->columns[COLUMN_OF_FIELDS]) & 63;
    byte_reader sizes = take_bytes(&d->columns[COLUMN_OF_SIZES], lane_count(r->mask));
    if (sizes.failed)
        return false;
    const uint8_t *bits = d->columns[COLUMN_OF_BITS].at;
    uint64_t *out = r->tail, address = h->lanes[__builtin_ctz(r->mask)], at = d->bit_at;
    FOR_EACH_BIT (lane, r->mask) {
        uint64_t delta = get_delta(bits, &at, *sizes.at++) << shift;
        *out++ = address = (from_neighbour ? address : h->lanes[lane]) + delta;
    }
    d->bit_at = at;
    return at <= 8 * bytes_left(&d->columns[COLUMN_OF_BITS]);
}

ALWAYS_INLINE void move_lanes(uint64_t *out, const uint64_t *from, uint32_t mask, uint64_t step) {
    if (mask == UINT32_MAX) {
#pragma omp simd
        for (size_t lane = 0; lane < WS_LANES; lane++)
            out[lane] = from[lane] + step;
        return;
    }
    FOR_EACH_BIT (lane, mask)
        *out++ = from[lane] + step;
}

static bool decode_list(decoder *d, unsigned control, site_history *h, const site_history *previous,
                        bool entry, record *r) {
    unsigned rule = control & ADDRESS_RULE;
    if (rule == LANE_DELTAS) {
        if (!decode_deltas(d, h, control & FROM_NEIGHBOUR, r))
            return false;
    } else {
        const uint64_t *from = rule == SAME_OFFSET ? previous->lanes : h->lanes;
        uint64_t step = rule == SAME_OFFSET ? h->offset : h->step[entry];
        if (rule == NEW_STEP)
            step = unzigzag(get_varint(&d->columns[COLUMN_OF_STEPS]));
        move_lanes(r->tail, from, r->mask, step);
    }
    history_take_list(h, previous, entry, r->mask, r->tail);
    return true;
}

static bool decode_site(decoder *d, frame_history *history, uint32_t previous) {
    byte_reader *fields = &d->columns[COLUMN_OF_FIELDS];
    uint64_t slot = get_varint(fields);
    if (slot == 0) {
        uint64_t site = get_varint(fields);
        if (site >= d->sites)
            return false;
        slot = history->count;
        history_add(history, (uint32_t)site);
    }
    history->items[previous].successor = (uint32_t)slot;
    return slot < history->count;
}

// The rarer changes, which all precede the addresses.
static bool decode_fields(decoder *d, unsigned control, site_history *h) {
    byte_reader *fields = &d->columns[COLUMN_OF_FIELDS];
    if (control & NEW_GAP)
        h->gap = (uint32_t)get_varint(fields);
    if (control & MASK_OF_SITE)
        d->mask = h->mask;
    if (control & NEW_MASK)
        d->mask ^= (uint32_t)get_word(&d->columns[COLUMN_OF_MASKS], sizeof d->mask);
    if ((control & (LISTED | NEW_STRIDES)) == NEW_STRIDES) {
        h->lane_stride = (int32_t)unzigzag(get_varint(fields));
        h->row_stride = (int32_t)unzigzag(get_varint(fields));
        h->row_shift = (uint8_t)get_varint(fields);
    }
    return d->mask && h->row_shift <= ONE_ROW;
}

ALWAYS_INLINE void decode_strided(decoder *d, unsigned control, site_history *h,
                                  const site_history *previous, bool entry, record *r) {
    uint64_t step =
        control & NEW_STEP ? unzigzag(get_varint(&d->columns[COLUMN_OF_STEPS])) : h->step[entry];
    uint64_t stepped = history_origin(h, entry) + step, offset = previous->base + h->offset;
    uint64_t base = control & SAME_OFFSET ? offset : stepped;
    history_take_base(h, previous, entry, base);
    r->base = base;
    r->lane_stride = h->lane_stride;
    r->row_stride = h->row_stride;
    r->row_shift = h->row_shift;
}

// Returns the end of the run's records, or NULL.
static uint64_t *decode_run(decoder *d, frame_history *history, byte_reader controls, uint32_t run,
                            uint64_t *out, const uint64_t *limit) {
    uint32_t previous_slot = 0;
    while (controls.at < controls.end) {
        unsigned control = *controls.at++;
        if (control & NEW_SITE && !decode_site(d, history, previous_slot))
            return NULL;
        const site_history *previous = &history->items[previous_slot];
        previous_slot = previous->successor;
        site_history *h = &history->items[previous_slot];
        if (!previous_slot || (control & (NEW_GAP | MASK_OF_SITE | NEW_MASK | NEW_STRIDES) &&
                               !decode_fields(d, control, h)))
            return NULL;
        bool entry = h->run != run;
        h->run = run;
        h->mask = d->mask;
        record *r = (record *)out;
        __builtin_prefetch(out + PREFETCHED_WORDS, 1); // another core may have read it last
        *r = (record){.mask = d->mask, .timed = d->timed, .site = h->site, .gap = h->gap};
        out += RECORD_WORDS;
        if (control & LISTED) {
            r->listed = true;
            if (!decode_list(d, control, h, previous, entry, r))
                return NULL;
            out += lane_count(d->mask);
        } else {
            decode_strided(d, control, h, previous, entry, r);
        }
        if (d->timed)
            *out++ = d->time += unzigzag(get_varint(&d->columns[COLUMN_OF_TIMES]));
        r->words = (uint8_t)(out - (uint64_t *)r);
        if (out > limit)
            return NULL;
    }
    return out;
}

static bool decode_runs(decoder *d, uint64_t warps, decoded_frame *frame) {
    frame_history *history = &thread_history;
    history->count = 0;
    history_add(history, 0);
    byte_reader *runs = &d->columns[COLUMN_OF_RUNS];
    uint64_t *words = frame->words.items, *out = words, next_warp = 0;
    while (bytes_left(runs)) {
        uint64_t skipped = get_varint(runs), sm = get_varint(runs);
        byte_reader controls = take_bytes(&d->columns[COLUMN_OF_CONTROLS], get_varint(runs));
        if (skipped >= warps - next_warp || sm > WS_MAX_SMS || !bytes_left(&controls))
            return false;
        uint64_t *end = decode_run(d, history, controls, (uint32_t)frame->runs.count + 1, out,
                                   words + WST_FRAME_WORDS);
        if (!end)
            return false;
        VECTOR_PUSH(frame->runs, (stored_run){next_warp + skipped, (uint32_t)sm - 1,
                                              (uint32_t)(out - words), (uint32_t)(end - words)});
        __builtin_prefetch(frame->runs.items + frame->runs.count + PREFETCHED_RUNS, 1);
        next_warp += skipped + 1;
        out = end;
    }
    return true;
}

bool ISA(wst_decode_records)(byte_reader payload, const ws_launch *launch, uint32_t sites,
                             decoded_frame *frame) {
    decoder d = {.mask = UINT32_MAX, .sites = sites, .timed = launch->flags & WS_LAUNCH_TIMED};
    uint64_t lengths[WST_COLUMNS];
    for (int column = 0; column < WST_COLUMNS; column++)
        lengths[column] = get_varint(&payload);
    for (int column = 0; column < WST_COLUMNS; column++)
        d.columns[column] = take_bytes(&payload, lengths[column]);
    frame->runs.count = 0;
    VECTOR_RESERVE(frame->words, WST_FRAME_WORDS + RECORD_MAX_WORDS);
    if (payload.failed ||
        !decode_runs(&d, launch_blocks(launch) * launch_block_warps(launch), frame))
        return false;
    take_bytes(&d.columns[COLUMN_OF_BITS], (d.bit_at + 7) / 8);
    for (int column = 0; column < WST_COLUMNS; column++)
        if (d.columns[column].failed || bytes_left(&d.columns[column]))
            return false;
    return true;
}
