// khash, with a hash that spreads addresses, whose low bits alone are often all alike.
#pragma once

#include "base/memory.h"

#define kcalloc(count, size) allocate(count, size)
#define kmalloc(bytes) reallocate(NULL, bytes, 1)
#define krealloc(old, bytes) reallocate(old, bytes, 1)

#include <htslib/khash.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static inline khint_t hash_number(uint64_t key) {
    return (khint_t)((key ^ key >> 32) * GOLDEN_RATIO >> 32);
}

// Looks random, where multiples of the golden ratio look even.
// The limit is at most 2^32; one of 0 gives 0.
static inline uint64_t hash_below(uint64_t key, uint64_t limit) {
    key *= GOLDEN_RATIO;
    return ((key ^ key >> 32) * GOLDEN_RATIO >> 32) * limit >> 32;
}

// Defines khash_t(name), without the warnings that khash's own arithmetic raises.
#define HASH_MAP(name, key, value, hash, equal)                                                    \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"")              \
        _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")                                    \
            KHASH_INIT(name, key, value, 1, hash, equal) _Pragma("GCC diagnostic pop")

// A map from 64-bit numbers, with name_at: the value of a key, which is added as zeros if new.
#define NUMBER_MAP(name, value)                                                                    \
    HASH_MAP(name, uint64_t, value, hash_number, kh_int64_hash_equal)                              \
    static inline __typeof__(value) *name##_at(khash_t(name) * map, uint64_t key) {                \
        int added = 0;                                                                             \
        khint_t at = kh_put(name, map, key, &added);                                               \
        if (added)                                                                                 \
            memset(&kh_val(map, at), 0, sizeof(value));                                            \
        return &kh_val(map, at);                                                                   \
    }

NUMBER_MAP(numbers, uint64_t) // NOLINT(clang-analyzer-*): inside khash
typedef khash_t(numbers) number_map;

// What khash has allocated for a map.
#define MAP_BYTES(map) ((uint64_t)kh_n_buckets(map) * (sizeof(uint64_t) + sizeof *(map)->vals))

// Starts to fetch the bucket of a key with this hash.
#define MAP_PREFETCH(map, hash)                                                                    \
    do {                                                                                           \
        khint_t bucket = (hash) & (kh_n_buckets(map) - 1);                                         \
        if (kh_n_buckets(map)) {                                                                   \
            __builtin_prefetch(&(map)->flags[bucket / 16]);                                        \
            __builtin_prefetch(&kh_key(map, bucket));                                              \
            __builtin_prefetch(&kh_val(map, bucket));                                              \
        }                                                                                          \
    } while (0)

// From text, which it copies, to a number.
HASH_MAP(texts, const char *, uint64_t, kh_str_hash_func, kh_str_hash_equal) // NOLINT
typedef khash_t(texts) text_map;

static inline uint64_t *text_map_at(text_map *map, const char *key) {
    int added = 0;
    khint_t at = kh_put(texts, map, key, &added);
    if (added) {
        kh_key(map, at) = text_copy(key);
        kh_val(map, at) = 0;
    }
    return &kh_val(map, at);
}

static inline void text_map_free(text_map *map) {
    for (khint_t at = 0; at != kh_end(map); at++)
        if (kh_exist(map, at))
            free((char *)kh_key(map, at));
    kh_destroy(texts, map);
}
