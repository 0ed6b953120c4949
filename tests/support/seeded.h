// SplitMix64, for property tests that are the same on every run.
#pragma once

#include <stdint.h>

static inline uint64_t seeded_next(uint64_t *seed) {
    uint64_t z = *seed += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline uint32_t seeded_below(uint64_t *seed, uint64_t limit) {
    return (uint32_t)(seeded_next(seed) % limit);
}
