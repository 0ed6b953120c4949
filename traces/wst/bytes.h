// The numbers that .wst payloads are made of: little-endian words and LEB128 varints.
#pragma once

#include "base/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied as they lie in memory");

typedef VECTOR(uint8_t) byte_buffer;

// Reading past the end gives zeros and sets `failed`, so one check can follow many reads.
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} byte_reader;

enum { VARINT_MAX_BYTES = 10 };

static inline void put_bytes(byte_buffer *out, const void *data, size_t bytes) {
    VECTOR_RESERVE(*out, bytes);
    if (data)
        memcpy(out->items + out->count, data, bytes);
    out->count += bytes;
}

static inline void put_varint(byte_buffer *out, uint64_t value) {
    VECTOR_RESERVE(*out, VARINT_MAX_BYTES);
    uint8_t *at = out->items + out->count;
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    out->count = (size_t)(at - out->items);
}

static inline size_t bytes_left(const byte_reader *in) {
    return (size_t)(in->end - in->at);
}

// Splits off the next `bytes` bytes as a reader of their own.
static inline byte_reader take_bytes(byte_reader *in, uint64_t bytes) {
    if (UNLIKELY(bytes > bytes_left(in))) {
        in->failed = true;
        return (byte_reader){in->at, in->at, true};
    }
    in->at += bytes;
    return (byte_reader){in->at - bytes, in->at, false};
}

static inline uint64_t get_word(byte_reader *in, size_t bytes) {
    uint64_t value = 0;
    byte_reader word = take_bytes(in, bytes);
    if (!word.failed)
        memcpy(&value, word.at, bytes);
    return value;
}

static inline uint64_t get_long_varint(byte_reader *in) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        uint64_t byte = *in->at++;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    in->failed = true;
    return 0;
}

ALWAYS_INLINE uint64_t get_varint(byte_reader *in) {
    return LIKELY(in->at < in->end && *in->at < 0x80) ? *in->at++ : get_long_varint(in);
}

// Maps differences of either sign to small numbers: 0, -1, 1, -2, ...
static inline uint64_t zigzag(uint64_t difference) {
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t unzigzag(uint64_t code) {
    return code >> 1 ^ (0 - (code & 1));
}
