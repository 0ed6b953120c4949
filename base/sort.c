#include "base/sort.h"

#include "base/memory.h"

enum { MAX_DIGIT_BITS = 11, MIN_DIGIT_BITS = 4 };

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, unsigned shift,
                          unsigned bits) {
    size_t places[1 << MAX_DIGIT_BITS];
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    memset(places, 0, sizeof places[0] << bits);
    for (size_t i = 0; i < count; i++)
        places[from[i] >> shift & mask]++;
    size_t total = 0;
    for (uint64_t digit = 0; digit <= mask; digit++) {
        size_t here = places[digit];
        places[digit] = total;
        total += here;
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i] >> shift & mask]++] = from[i];
}

uint64_t *radix_sort(uint64_t *keys, uint64_t *scratch, size_t count, unsigned low_bit,
                     unsigned bits) {
    if (count < 2)
        return keys;
    // Few keys get narrow digits, or clearing the counters would be most of the work.
    unsigned widest = MIN(MAX(bit_length(count), MIN_DIGIT_BITS), MAX_DIGIT_BITS);
    for (unsigned passes = (bits + widest - 1) / widest; passes; passes--) {
        unsigned digit_bits = (bits + passes - 1) / passes;
        sort_by_digit(keys, scratch, count, low_bit, digit_bits);
        uint64_t *sorted = scratch;
        scratch = keys;
        keys = sorted;
        low_bit += digit_bits;
        bits -= digit_bits;
    }
    return keys;
}
