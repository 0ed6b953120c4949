// The compact form in which records are held in memory. Most requests are a base and a stride or
// two, so only the others pay for a list of addresses.
#pragma once

#include "base/memory.h"

enum { ONE_ROW = 5 }; // the row_shift of a plain strided record

// Unless `listed`, lane i's address is
//     base + (i mod 2^row_shift) * lane_stride + (i >> row_shift) * row_stride.
// If `listed`, the active lanes' addresses follow in `tail`, and those four fields are 0.
// If `timed`, the time comes last. Records lie back to back: step with record_next.
typedef struct {
    uint64_t base;
    uint32_t mask;
    int32_t lane_stride, row_stride;
    uint8_t row_shift;
    bool listed, timed;
    uint8_t words; // the whole size, in units of 8 bytes
    uint32_t site, gap;
    uint64_t tail[];
} record;

enum { RECORD_WORDS = sizeof(record) / 8, RECORD_MAX_WORDS = RECORD_WORDS + WS_LANES + 1 };

// Consecutive records of one warp.
typedef struct {
    ws_warp warp;
    const record *begin, *end;
} record_run;

static inline const record *record_next(const record *r) {
    return (const record *)((const uint64_t *)r + r->words);
}

#define FOR_EACH_RECORD(r, run)                                                                    \
    for (const record *(r) = (run)->begin; (r) < (run)->end; (r) = record_next(r))

static inline uint32_t lane_count(uint32_t mask) {
    return (uint32_t)__builtin_popcount(mask);
}

static inline uint64_t record_time(const record *r) {
    return r->timed ? r->tail[r->words - RECORD_WORDS - 1] : 0;
}

// Of a record that is not listed.
static inline uint64_t record_strided_address(const record *r, uint64_t lane) {
    uint64_t row = lane >> r->row_shift, column = lane - (row << r->row_shift);
    return r->base + column * (uint64_t)r->lane_stride + row * (uint64_t)r->row_stride;
}

// That of the first active lane.
static inline uint64_t record_first_address(const record *r) {
    return r->listed ? r->tail[0] : record_strided_address(r, (uint64_t)__builtin_ctz(r->mask));
}

// Returns the addresses of the active lanes, in lane order: the record's own list, or `scratch`.
static inline const uint64_t *record_addresses(const record *r, uint64_t scratch[WS_LANES]) {
    if (r->listed)
        return r->tail;
    uint64_t *next = scratch;
    FOR_EACH_BIT (lane, r->mask)
        *next++ = record_strided_address(r, lane);
    return scratch;
}

// Puts a list's addresses at their lanes, and leaves the others as they are.
static inline void record_spread(uint64_t lanes[WS_LANES], const uint64_t *list, uint32_t mask) {
    if (mask == UINT32_MAX) {
        memcpy(lanes, list, WS_LANES * sizeof *list);
        return;
    }
    FOR_EACH_BIT (lane, mask)
        lanes[lane] = *list++;
}

// `packed` needs room for RECORD_MAX_WORDS.
void record_pack(const ws_record *full, bool timed, record *packed);
// Inactive lanes get address 0.
void record_unpack(const record *packed, ws_record *full);

// Writes a record that is packed already: the fast way for a producer that knows the strides.
// Its `timed` must match the launch's.
void stream_write_packed(ws_stream *stream, const ws_warp *warp, const record *packed);

static inline uint64_t launch_blocks(const ws_launch *launch) {
    return (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
}

static inline uint32_t launch_block_threads(const ws_launch *launch) {
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static inline uint32_t launch_block_warps(const ws_launch *launch) {
    return (launch_block_threads(launch) + WS_LANES - 1) / WS_LANES;
}

// Whether the grid and block are within the limits of the format.
bool launch_check(const ws_launch *launch, ws_error *error);
