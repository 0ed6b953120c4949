#include "traces/record.h"

#include "base/sort.h"

// Fewer lanes than this fit some stride by chance, and predict better as a list.
enum { MIN_STRIDED_LANES = 4 };

// The first of these lanes whose address `r` does not give, or WS_LANES.
static unsigned first_misfit(const record *r, const ws_record *full, uint32_t lanes) {
    FOR_EACH_BIT (lane, lanes)
        if (record_strided_address(r, lane) != full->address[lane])
            return (unsigned)lane;
    return WS_LANES;
}

// Moves the base so that `lane` has its address.
static void anchor(record *r, const ws_record *full, unsigned lane) {
    r->base += full->address[lane] - record_strided_address(r, lane);
}

// A stride that does not fit is cut short here, and then fails the check of every lane.
static int32_t stride_between(uint64_t from, uint64_t to, unsigned steps) {
    int64_t distance = (int64_t)(to - from);
    return (int32_t)(steps == 1 ? distance : distance / (int64_t)steps);
}

static bool fit_strides(const ws_record *full, record *r) {
    unsigned first = (unsigned)__builtin_ctz(full->mask);
    uint32_t others = full->mask & (full->mask - 1);
    r->row_shift = ONE_ROW;
    r->base = full->address[first];
    if (!others)
        return true;
    unsigned second = (unsigned)__builtin_ctz(others);
    r->lane_stride = stride_between(r->base, full->address[second], second - first);
    anchor(r, full, first);
    unsigned lane = first_misfit(r, full, others);
    if (lane_count(full->mask) < MIN_STRIDED_LANES)
        return lane == WS_LANES && r->lane_stride == 0;
    if (lane == WS_LANES)
        return true;

    // The first lane that breaks the stride starts a new row, if there are rows.
    unsigned before = bit_length(full->mask & ((1U << lane) - 1)) - 1;
    r->row_shift = (uint8_t)(bit_length((lane ^ before) >> 1));
    anchor(r, full, before);
    r->row_stride = stride_between(record_strided_address(r, lane), full->address[lane], 1);
    anchor(r, full, before);
    return first_misfit(r, full, full->mask) == WS_LANES;
}

void record_pack(const ws_record *full, bool timed, record *packed) {
    const record head = {.mask = full->mask, .timed = timed, .site = full->site, .gap = full->gap};
    uint64_t *tail = packed->tail;
    *packed = head;
    if (full->mask && !fit_strides(full, packed)) {
        *packed = head;
        packed->listed = true;
        FOR_EACH_BIT (lane, full->mask)
            *tail++ = full->address[lane];
    }
    if (timed)
        *tail++ = full->time;
    packed->words = (uint8_t)(RECORD_WORDS + (tail - packed->tail));
}

void record_unpack(const record *packed, ws_record *full) {
    full->site = packed->site;
    full->mask = packed->mask;
    full->gap = packed->gap;
    full->time = record_time(packed);
    if (packed->mask != UINT32_MAX)
        memset(full->address, 0, sizeof full->address);
    uint64_t scratch[WS_LANES];
    record_spread(full->address, record_addresses(packed, scratch), packed->mask);
}

// Whether x * y * z lies from 1 to `limit`.
static bool volume_within(const uint32_t size[3], uint64_t limit) {
    uint64_t area = (uint64_t)size[0] * size[1];
    return area && size[2] && area <= limit / size[2];
}

bool launch_check(const ws_launch *launch, ws_error *error) {
    const uint32_t *grid = launch->grid, *block = launch->block;
    if (!volume_within(grid, WS_MAX_BLOCKS))
        return FAIL(error, "a grid of (%u,%u,%u) is impossible: it must hold from 1 to 2^32 blocks",
                    grid[0], grid[1], grid[2]);
    if (!volume_within(block, WS_MAX_BLOCK_THREADS))
        return FAIL(error, "a block of (%u,%u,%u) is impossible: it must hold from 1 to %d threads",
                    block[0], block[1], block[2], WS_MAX_BLOCK_THREADS);
    return true;
}
