#pragma once

#include <stddef.h>
#include <stdint.h>

// The number of bits that `value` needs: 0 for 0.
static inline unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

// Sorts by the `bits` bits above `low_bit`, keeping the order of equal keys, so the low bits can
// carry an index. Returns whichever of the two arrays ends up sorted.
uint64_t *radix_sort(uint64_t *keys, uint64_t *scratch, size_t count, unsigned low_bit,
                     unsigned bits);
