// A frame of records: runs of several warps, predicted per site and stored as columns.
// The encoder and the decoder keep the same history, defined here. See docs/format.md.
#pragma once

#include "base/isa.h"
#include "traces/record.h"
#include "traces/wst/bytes.h"

enum { WST_FRAME_WORDS = 1 << 15 }; // the most that a frame's records take in memory

enum {
    COLUMN_OF_RUNS,
    COLUMN_OF_CONTROLS,
    COLUMN_OF_FIELDS,
    COLUMN_OF_MASKS,
    COLUMN_OF_STEPS,
    COLUMN_OF_TIMES,
    COLUMN_OF_SIZES,
    COLUMN_OF_BITS,
    WST_COLUMNS
};

// A record's control byte says where the prediction fails: 0 is a record foreseen in full.
enum {
    NEW_SITE = 1,
    NEW_GAP = 2,
    MASK_OF_SITE = 4,
    NEW_MASK = 8,
    ADDRESS_RULE = 48,
    SAME_STEP = 0,    // moved as far as this site moved last time
    SAME_OFFSET = 16, // as far from the previous record as this site was last time
    NEW_STEP = 32,
    LANE_DELTAS = 48, // listed records only
    LISTED = 64,
    NEW_STRIDES = 128,    // strided records
    FROM_NEIGHBOUR = 128, // lane deltas: from the lane before, not from the lane's own history
};

// What a frame remembers of one site.
typedef struct {
    uint64_t base, entry_base; // of its last strided record, and of the last to be first in a run
    uint64_t step[2];          // within a run, and from run to run
    uint64_t offset;
    int32_t lane_stride, row_stride;
    uint32_t site, mask, gap;
    uint32_t successor; // the slot that followed it last time
    uint32_t run;       // the last that it appeared in, from 1
    uint8_t row_shift;
    uint64_t lanes[WS_LANES]; // each lane's last listed address
} site_history;

// Slot 0 stands for the start of a run.
typedef VECTOR(site_history) frame_history;

static inline void history_add(frame_history *history, uint32_t site) {
    VECTOR_PUSH(*history, (site_history){.site = site, .row_shift = ONE_ROW});
}

// What a strided record's step counts from.
static inline uint64_t history_origin(const site_history *h, bool entry) {
    return entry ? h->entry_base : h->base;
}

static inline void history_take_base(site_history *h, const site_history *previous, bool entry,
                                     uint64_t base) {
    h->step[entry] = base - history_origin(h, entry);
    h->offset = base - previous->base;
    h->base = base;
    h->entry_base = entry ? base : h->entry_base;
}

static inline void history_take_list(site_history *h, const site_history *previous, bool entry,
                                     uint32_t mask, const uint64_t *address) {
    int first = __builtin_ctz(mask);
    h->step[entry] = address[0] - h->lanes[first];
    h->offset = address[0] - previous->lanes[first];
    record_spread(h->lanes, address, mask);
}

// A run's place among the words of a frame or of a stream's stage.
typedef struct {
    uint64_t warp_number; // block * warps per block + warp
    uint32_t sm;
    uint32_t begin, end;
} stored_run;

typedef struct {
    byte_buffer columns[WST_COLUMNS];
    frame_history history;
    VECTOR(uint32_t) slot_of_site; // 0 where the frame has not met the site
    uint64_t bit_count, time;
    uint32_t mask;
} record_encoder;

// Fills the encoder's columns. Warp numbers must ascend.
void wst_encode_records(record_encoder *encoder, const uint64_t *words, const stored_run *runs,
                        size_t run_count);
void record_encoder_free(record_encoder *encoder);

typedef struct {
    VECTOR(stored_run) runs;
    VECTOR(uint64_t) words;
} decoded_frame;

// Returns false if the payload is malformed, or names a warp or site that the launch lacks.
typedef bool record_decoder(byte_reader payload, const ws_launch *launch, uint32_t sites,
                            decoded_frame *frame);
ISA_DECLARE(record_decoder, wst_decode_records);

static inline void decoded_frame_free(decoded_frame *frame) {
    free(frame->runs.items);
    free(frame->words.items);
}
