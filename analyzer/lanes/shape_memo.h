// A kernel's strided records come in few shapes. What depends only on a record's shape and
// alignment is worked out once, and kept in a small direct-mapped table under this key.
#pragma once

#include "traces/record.h"

enum { MEMO_BITS = 9, MEMO_SHAPES = 1 << MEMO_BITS };

// All zeros matches no record, since a mask is never empty.
typedef struct {
    uint64_t strides, lanes;
    uint32_t alignment;
} shape_key;

// `variety` is a byte of the caller's own.
ALWAYS_INLINE shape_key shape_key_of(const record *r, uint64_t width, uint64_t variety,
                                     uint64_t alignment) {
    return (shape_key){(uint32_t)r->lane_stride | (uint64_t)r->row_stride << 32,
                       r->mask | width << 32 | (uint64_t)r->row_shift << 48 | variety << 56,
                       (uint32_t)alignment};
}

ALWAYS_INLINE size_t shape_slot(shape_key key) {
    uint64_t shape = (key.strides * 0x9e3779b97f4a7c15 + key.lanes) * 0xbf58476d1ce4e5b9;
    // The alignments of one shape get neighbouring slots, so they never evict each other.
    return ((shape >> (64 - MEMO_BITS)) + key.alignment) % MEMO_SHAPES;
}

ALWAYS_INLINE bool shape_keys_equal(shape_key a, shape_key b) {
    return !((a.strides ^ b.strides) | (a.lanes ^ b.lanes) | (a.alignment ^ b.alignment));
}
