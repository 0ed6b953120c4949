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

// Sets items[at]. A wide load cannot take its data from a narrow store, and would wait for all
// earlier work to finish.
ALWAYS_INLINE void simd_put_of_64(uint16_t items[64], size_t at, uint16_t value) {
#ifdef __AVX512BW__
    uint16_t *half = items + (at & 32);
    _mm512_storeu_si512(
        half, _mm512_mask_set1_epi16(_mm512_loadu_si512(half), 1U << at % 32, (short)value));
#else
    items[at] = value;
#endif
}

// The bits of `value` that `mask` picks, moved together at the low end.
ALWAYS_INLINE uint32_t simd_extract(uint32_t value, uint32_t mask) {
#ifdef __BMI2__
    return _pext_u32(value, mask);
#else
    uint32_t picked = 0, count = 0;
    FOR_EACH_BIT (bit, mask)
        picked |= (value >> bit & 1) << count++;
    return picked;
#endif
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

// The same for 16 short items.
ALWAYS_INLINE uint32_t simd_lowest_of_16(const uint16_t items[MATCH_WIDTH]) {
#ifdef __AVX2__
    const __m128i *halves = (const __m128i *)items;
    __m128i least =
        _mm_minpos_epu16(_mm_min_epu16(_mm_loadu_si128(halves), _mm_loadu_si128(halves + 1)));
    return (uint32_t)__builtin_ctz(simd_match(items, (uint16_t)_mm_extract_epi16(least, 0)));
#else
    uint32_t least = UINT32_MAX;
    for (uint32_t i = 0; i < MATCH_WIDTH; i++)
        least = MIN(least, items[i] * MATCH_WIDTH + i);
    return least % MATCH_WIDTH;
#endif
}

// Of four pairs of words: bit 2i is set if pair i begins with `value`. Other bits mean nothing.
ALWAYS_INLINE uint32_t simd_match_pairs(const void *pairs, uint64_t value) {
#ifdef __AVX512BW__
    return _mm512_cmpeq_epu64_mask(_mm512_loadu_si512(pairs), _mm512_set1_epi64((long long)value));
#elif defined __AVX2__
    const __m256i *halves = pairs, want = _mm256_set1_epi64x((long long)value);
    __m256d low = _mm256_castsi256_pd(_mm256_cmpeq_epi64(_mm256_loadu_si256(halves), want));
    __m256d high = _mm256_castsi256_pd(_mm256_cmpeq_epi64(_mm256_loadu_si256(halves + 1), want));
    return (uint32_t)(_mm256_movemask_pd(low) | _mm256_movemask_pd(high) << 4);
#else
    const uint64_t *words = pairs;
    return (uint32_t)(words[0] == value) | (uint32_t)(words[2] == value) << 2 |
           (uint32_t)(words[4] == value) << 4 | (uint32_t)(words[6] == value) << 6;
#endif
}

// Of four groups of four half words: bit i is set if the third of group i is within the range.
ALWAYS_INLINE uint32_t simd_within_of_quads(const void *quads, uint32_t from, uint32_t length) {
#ifdef __AVX512BW__
    __m512i past = _mm512_sub_epi32(_mm512_loadu_si512(quads), _mm512_set1_epi32((int)from));
    return _pext_u32(_mm512_cmplt_epu32_mask(past, _mm512_set1_epi32((int)length)), 0x4444);
#else
    const uint32_t *halves = quads;
    uint32_t found = 0;
#pragma GCC unroll 4
    for (unsigned i = 4; i--;)
        found += found + (halves[4 * i + 2] - from < length);
    return found;
#endif
}

// Copies from 1 to `length` items, and fills the rest with the first. `length` is a multiple of 8.
ALWAYS_INLINE void simd_copy_padded(uint64_t *to, uint32_t length, const uint64_t *items,
                                    uint32_t count) {
#ifdef __AVX512BW__
#pragma GCC unroll 4
    for (uint32_t i = 0; i < length; i += 8)
        _mm512_storeu_si512(to + i,
                            _mm512_mask_loadu_epi64(_mm512_set1_epi64((long long)items[0]),
                                                    (__mmask8)(low_bits(count) >> i), items + i));
#else
    for (uint32_t i = 0; i < length; i++)
        to[i] = items[i < count ? i : 0];
#endif
}
