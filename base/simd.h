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

ALWAYS_INLINE uint16_t simd_least_of_64(const uint16_t items[64]) {
#ifdef __AVX2__
    const __m256i *parts = (const __m256i *)items;
    __m256i least = _mm256_min_epu16(
        _mm256_min_epu16(_mm256_loadu_si256(parts), _mm256_loadu_si256(parts + 1)),
        _mm256_min_epu16(_mm256_loadu_si256(parts + 2), _mm256_loadu_si256(parts + 3)));
    return (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(
        _mm_min_epu16(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1))));
#else
    uint16_t least = UINT16_MAX;
    for (unsigned i = 0; i < 64; i++)
        least = MIN(least, items[i]);
    return least;
#endif
}

// Bit i is set where items[i] <= limit.
ALWAYS_INLINE uint64_t simd_at_most_of_64(const uint16_t items[64], uint16_t limit) {
    uint64_t found = 0;
#ifdef __AVX512BW__
    __m512i most = _mm512_set1_epi16((short)limit);
    found = _mm512_cmple_epu16_mask(_mm512_loadu_si512(items), most) |
            (uint64_t)_mm512_cmple_epu16_mask(_mm512_loadu_si512(items + 32), most) << 32;
#else
#pragma GCC unroll 4
    for (unsigned first = 0; first < 64; first += MATCH_WIDTH) {
        uint16_t raised[MATCH_WIDTH];
        for (unsigned i = 0; i < MATCH_WIDTH; i++)
            raised[i] = MAX(items[first + i], limit);
        found |= (uint64_t)simd_match(raised, limit) << first;
    }
#endif
    return found;
}

// The position of the first of the lowest, of those of the 1 to 64 items that have a bit in
// `among`.
ALWAYS_INLINE uint32_t simd_lowest(const uint64_t *items, uint32_t count, uint64_t among) {
#ifdef __AVX512BW__
    __m512i least = _mm512_set1_epi64(-1);
#pragma GCC unroll 2
    for (uint32_t i = 0; i < count; i += 8)
        least = _mm512_mask_min_epu64(least, (__mmask8)(among >> i), least,
                                      _mm512_maskz_loadu_epi64((__mmask8)(among >> i), items + i));
    least = _mm512_set1_epi64((long long)_mm512_reduce_min_epu64(least));
    uint64_t found = 0;
#pragma GCC unroll 2
    for (uint32_t i = 0; i < count; i += 8)
        found |= (uint64_t)_mm512_cmpeq_epu64_mask(
                     least, _mm512_maskz_loadu_epi64((__mmask8)(among >> i), items + i))
                 << i;
    return (uint32_t)__builtin_ctzll(found & among);
#else
    (void)count;
    uint64_t at = (uint64_t)__builtin_ctzll(among), least = items[at];
    FOR_EACH_BIT (i, among) {
        at = items[i] < least ? i : at;
        least = MIN(least, items[i]);
    }
    return (uint32_t)at;
#endif
}

// The same for 16 items below 2^57, which leaves room to carry each one's position along.
ALWAYS_INLINE uint32_t simd_lowest_small(const uint64_t items[16]) {
#ifdef __AVX512BW__
    __m512i low =
        _mm512_slli_epi64(_mm512_loadu_si512(items), 4) | _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7);
    __m512i high = _mm512_slli_epi64(_mm512_loadu_si512(items + 8), 4) |
                   _mm512_setr_epi64(8, 9, 10, 11, 12, 13, 14, 15);
    return _mm512_reduce_min_epu64(_mm512_min_epu64(low, high)) % 16;
#elif defined(__AVX2__)
    // Such numbers compare as doubles do, and AVX2 has a minimum only for those.
    __m256d quarters[4];
#pragma GCC unroll 4
    for (long i = 0; i < 4; i++)
        quarters[i] = _mm256_castsi256_pd(
            _mm256_slli_epi64(_mm256_loadu_si256((const __m256i *)items + i), 4) |
            _mm256_setr_epi64x(4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3) |
            _mm256_set1_epi64x(1L << 62));
    __m256d four = _mm256_min_pd(_mm256_min_pd(quarters[0], quarters[1]),
                                 _mm256_min_pd(quarters[2], quarters[3]));
    __m128d two = _mm_min_pd(_mm256_castpd256_pd128(four), _mm256_extractf128_pd(four, 1));
    return (uint32_t)_mm_cvtsi128_si32(
               _mm_castpd_si128(_mm_min_sd(two, _mm_unpackhi_pd(two, two)))) %
           16;
#else
    uint64_t least = UINT64_MAX;
    for (uint64_t i = 0; i < 16; i++)
        least = MIN(least, items[i] << 4 | i);
    return least % 16;
#endif
}

// Of four pairs of words: bit 2i is set if pair i begins with `value`. Other bits mean nothing.
ALWAYS_INLINE uint32_t simd_match_pairs(const void *pairs, uint64_t value) {
#ifdef __AVX512BW__
    return _mm512_cmpeq_epu64_mask(_mm512_loadu_si512(pairs), _mm512_set1_epi64((long long)value));
#else
    const uint64_t *words = pairs;
    return (uint32_t)(words[0] == value) | (uint32_t)(words[2] == value) << 2 |
           (uint32_t)(words[4] == value) << 4 | (uint32_t)(words[6] == value) << 6;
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
