// What a slice's messages did. Serving one only notes masks of sectors, which vector instructions
// then count for a batch at a time.
#pragma once

#include "analyzer/caches/l2_routes.h"

// For one message. The masks are in the order of the counters that they count towards.
typedef struct {
    union {
        struct {
            uint8_t read, read_hits, merged, written, allocated, changed, dram_read, dram_written;
        };
        uint64_t masks;
    };
    union {
        uint32_t victims[2]; // the `sector_state` of the line displaced in each partition
        uint64_t both_victims;
    };
} l2_tally;

_Static_assert(offsetof(counters, dram_write_sectors) - offsetof(counters, l2_read_sectors) ==
                   offsetof(l2_tally, dram_written) * sizeof(uint64_t),
               "a counter for each mask");

// The last read of a batch may be joined by some that lie beyond it.
enum { MOST_TALLIES = ROUTE_BATCH + MAX_SECTORS_PER_LINE };

ALWAYS_INLINE uint64_t bits_in_each_byte(uint64_t bytes) {
    const uint64_t each = UINT64_MAX / UINT8_MAX;
    bytes -= bytes >> 1 & 0x55 * each;
    bytes = (bytes & 0x33 * each) + (bytes >> 2 & 0x33 * each);
    return (bytes + (bytes >> 4)) & 0x0f * each;
}

// One byte of both victims, each at the start of its half.
#define OF_VICTIMS(tally, member)                                                                  \
    ((tally)->both_victims >> 8 * (offsetof(cache_line, member) - offsetof(cache_line, valid)) &   \
     0xff000000ff)

// A byte for each counter. With ECC, a sector that was written only in part is read before it is
// written back.
ALWAYS_INLINE uint64_t tally_counts(const l2_tally *tally) {
    uint64_t homes = ~OF_VICTIMS(tally, flags) / LINE_IS_COPY & 0x100000001;
    uint64_t dirty = OF_VICTIMS(tally, dirty) & homes * UINT8_MAX;
    uint64_t dram = bits_in_each_byte((dirty & ~OF_VICTIMS(tally, valid)) | dirty << 8);
    return bits_in_each_byte(tally->masks) +
           ((dram + (dram >> 32)) << 8 * offsetof(l2_tally, dram_read));
}

ALWAYS_INLINE void add_counts(counters *row, uint64_t counts) {
    uint64_t *sums = (uint64_t *)((char *)row + offsetof(counters, l2_read_sectors));
#pragma GCC unroll 8
    for (size_t byte = 0; byte < sizeof counts; byte++)
        sums[byte] += counts >> 8 * byte & UINT8_MAX;
}

ALWAYS_INLINE void count_tallies(const l2_tally *tallies, const message *batch, size_t count,
                                 counters *rows, bool one_row) {
    enum { FIT_IN_A_BYTE = 8 }; // a message counts at most its own line's sectors and two victims'
    uint64_t counts[MOST_TALLIES];
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        counts[i] = tally_counts(&tallies[i]);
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
