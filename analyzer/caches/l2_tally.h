// What a slice's messages did. Serving one only notes masks of sectors, which vector instructions
// then count for a batch at a time.
#pragma once

#include "analyzer/caches/l2_routes.h"

// For one message. The masks are in the order of the counters that they count towards.
typedef union {
    struct {
        uint8_t read, read_hits, merged, written, allocated, changed, dram_read, dram_written;
    };
    uint64_t masks;
} l2_tally;

// The `sector_state` of the line that a message displaced in each partition.
typedef union {
    uint32_t states[2];
    uint64_t both;
} l2_victims;

_Static_assert(offsetof(counters, dram_write_sectors) - offsetof(counters, l2_read_sectors) ==
                   offsetof(l2_tally, dram_written) * sizeof(uint64_t),
               "a counter for each mask");

#define IN_TALLY(member, mask) ((uint64_t)(mask) << 8 * offsetof(l2_tally, member))

// The last read of a batch may be joined by some that lie beyond it.
enum { MOST_TALLIES = ROUTE_BATCH + MAX_SECTORS_PER_LINE };

typedef struct {
    l2_tally sectors[MOST_TALLIES];
    l2_victims victims[MOST_TALLIES];
} l2_tallies;

// As if it displaced nothing, and hit if it is a read.
ALWAYS_INLINE void start_tally(l2_tallies *tallies, size_t at, uint64_t kind, uint64_t sectors) {
    tallies->sectors[at].masks =
        (kind == L2_READ ? IN_TALLY(read, sectors) | IN_TALLY(read_hits, sectors) : 0) |
        (kind == L2_WRITE ? IN_TALLY(written, sectors) : 0) |
        (kind == L2_ATOMIC ? IN_TALLY(changed, sectors) : 0);
    tallies->victims[at].both = 0;
}

// Moves some sectors of a read to a tally of their own. What DRAM did stays with the first.
ALWAYS_INLINE void split_tally(l2_tallies *tallies, size_t from, size_t to, uint64_t sectors) {
    uint64_t moved =
        tallies->sectors[from].masks &
        (IN_TALLY(read, sectors) | IN_TALLY(read_hits, sectors) | IN_TALLY(merged, sectors));
    tallies->sectors[from].masks ^= moved;
    tallies->sectors[to].masks = moved;
    tallies->victims[to].both = 0;
}

ALWAYS_INLINE uint64_t bits_in_each_byte(uint64_t bytes) {
    const uint64_t each = UINT64_MAX / UINT8_MAX;
    bytes -= bytes >> 1 & 0x55 * each;
    bytes = (bytes & 0x33 * each) + (bytes >> 2 & 0x33 * each);
    return (bytes + (bytes >> 4)) & 0x0f * each;
}

// One byte of both victims, each at the start of its half.
#define OF_VICTIMS(victims, member)                                                                \
    ((victims) >> 8 * (offsetof(cache_line, member) - offsetof(cache_line, valid)) & 0xff000000ff)

// A byte for each counter. With ECC, a sector that was written only in part is read before it is
// written back.
ALWAYS_INLINE uint64_t tally_counts(uint64_t masks, uint64_t victims) {
    uint64_t homes = ~OF_VICTIMS(victims, flags) / LINE_IS_COPY & 0x100000001;
    uint64_t dirty = OF_VICTIMS(victims, dirty) & homes * UINT8_MAX;
    uint64_t dram = bits_in_each_byte((dirty & ~OF_VICTIMS(victims, valid)) | dirty << 8);
    return bits_in_each_byte(masks) + IN_TALLY(dram_read, dram + (dram >> 32));
}

ALWAYS_INLINE void add_counts(counters *row, uint64_t counts) {
    uint64_t *sums = (uint64_t *)((char *)row + offsetof(counters, l2_read_sectors));
#pragma GCC unroll 8
    for (size_t byte = 0; byte < sizeof counts; byte++)
        sums[byte] += counts >> 8 * byte & UINT8_MAX;
}

ALWAYS_INLINE void count_tallies(const l2_tallies *tallies, const message *batch, size_t count,
                                 counters *rows, bool one_row) {
    enum { FIT_IN_A_BYTE = 8 }; // a message counts at most its own line's sectors and two victims'
    uint64_t counts[MOST_TALLIES];
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        counts[i] = tally_counts(tallies->sectors[i].masks, tallies->victims[i].both);
    size_t i = 0;
    for (; one_row && i + FIT_IN_A_BYTE <= count; i += FIT_IN_A_BYTE) {
        uint64_t sum = 0;
#pragma GCC unroll 8
        for (size_t k = i; k < i + FIT_IN_A_BYTE; k++)
            sum += counts[k];
        add_counts(rows, sum);
    }
    for (; i < count; i++)
        add_counts(&rows[batch[i].row], counts[i]);
}
