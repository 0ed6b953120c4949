// khash, with allocation that cannot fail.
#pragma once

#include "base/memory.h"

#define kcalloc(count, size) allocate(count, size)
#define kmalloc(bytes) reallocate(NULL, bytes, 1)
#define krealloc(old, bytes) reallocate(old, bytes, 1)

#include <htslib/khash.h>

static inline khint_t hash_number(uint64_t number) {
    return (khint_t)((number ^ number >> 32) * 0x9e3779b97f4a7c15 >> 32);
}

// Defines khash_t(name) and its functions, whose code is not written for -Wconversion.
#define HASH_MAP(name, key_type, value_type, hash, equal)                                          \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"")              \
        KHASH_INIT(name, key_type, value_type, 1, hash, equal) _Pragma("GCC diagnostic pop")
