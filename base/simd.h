// The few searches that have instructions of their own, each beside its portable form.
// Which one is compiled depends on the including file's instruction set: see isa.h.
#pragma once

#include "base/memory.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { MATCH_WIDTH = 16 };

// Bit i is set where items[i] equals `value`.
ALWAYS_INLINE uint32_t simd_match(const uint16_t items[MATCH_WIDTH], uint16_t value) {
#ifdef __AVX2__
    __m256i have = _mm256_loadu_si256((const __m256i *)items),
            want = _mm256_set1_epi16((short)value);
#ifdef __AVX512BW__
    return _mm256_cmpeq_epi16_mask(have, want);
#else
    __m256i equal = _mm256_cmpeq_epi16(have, want);
    return (uint32_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm256_castsi256_si128(equal), _mm256_extracti128_si256(equal, 1)));
#endif
#else
    uint32_t found = 0;
    for (unsigned i = 0; i < MATCH_WIDTH; i++)
        found |= (uint32_t)(items[i] == value) << i;
    return found;
#endif
}

// The low `count` bits, from 1 to 64.
ALWAYS_INLINE uint64_t low_bits(uint32_t count) {
    return UINT64_MAX >> (64 - count);
}

// Bit i is set where items[i] <= limit. There are from 1 to 64 items.
ALWAYS_INLINE uint64_t simd_at_most(const uint64_t *items, uint32_t count, uint64_t limit) {
    uint64_t found = 0;
#ifdef __AVX512BW__
    for (uint32_t i = 0; i < count; i += 8) {
        __mmask8 present = (__mmask8)(low_bits(count) >> i);
        __m512i part = _mm512_maskz_loadu_epi64(present, items + i);
        found |= (uint64_t)_mm512_mask_cmple_epu64_mask(present, part,
                                                        _mm512_set1_epi64((long long)limit))
                 << i;
    }
#else
    for (uint32_t i = count; i--;)
        found = found << 1 | (items[i] <= limit);
#endif
    return found;
}

// The position of the first of the lowest items. There are from 1 to 64.
ALWAYS_INLINE uint32_t simd_lowest(const uint64_t *items, uint32_t count) {
#ifdef __AVX512BW__
    __m512i lowest = _mm512_set1_epi64(-1);
    for (uint32_t i = 0; i < count; i += 8) {
        __mmask8 present = (__mmask8)(low_bits(count) >> i);
        lowest = _mm512_mask_min_epu64(lowest, present, lowest,
                                       _mm512_maskz_loadu_epi64(present, items + i));
    }
    return (uint32_t)__builtin_ctzll(simd_at_most(items, count, _mm512_reduce_min_epu64(lowest)));
#else
    uint32_t at = 0;
    uint64_t lowest = items[0];
    for (uint32_t i = 1; i < count; i++) {
        at = items[i] < lowest ? i : at;
        lowest = MIN(items[i], lowest);
    }
    return at;
#endif
}

// Sets places[i] to the number of items below items[i]. There are from 1 to 32.
ALWAYS_INLINE void simd_count_below(const uint64_t *items, uint32_t count, uint64_t places[32]) {
#ifdef __AVX512BW__
    for (uint32_t i = 0; i < count; i += 8) {
        __m512i part = _mm512_maskz_loadu_epi64((__mmask8)(low_bits(count) >> i), items + i);
        __m512i below = _mm512_setzero_si512();
        for (uint32_t j = 0; j < count; j++)
            below = _mm512_mask_sub_epi64(
                below, _mm512_cmpgt_epu64_mask(part, _mm512_set1_epi64((long long)items[j])), below,
                _mm512_set1_epi64(-1));
        _mm512_storeu_si512(places + i, below);
    }
#else
    for (uint32_t i = 0; i < count; i++) {
        uint64_t below = 0;
#pragma omp simd reduction(+ : below)
        for (uint32_t j = 0; j < count; j++)
            below += items[j] < items[i];
        places[i] = below;
    }
#endif
}
