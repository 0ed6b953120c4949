// How records leave the GPU: rings in host memory that the device fills and the collector drains.
//
// Each word carries the parity of the ring's lap in its top bit, so the reader can tell by itself
// when a packet has arrived whole. The device needs no fence, and the host clears nothing.
#pragma once

#include "warpsight.h"

#ifdef __CUDACC__
#define RING_FUNCTION static __device__ __forceinline__
#else
#define RING_FUNCTION static inline
#endif

enum {
    MAX_RINGS = 16,
    RING_WORDS = 1 << 18,
    NEIGHBOURING_BLOCKS = 8, // share a ring, since they compress well together
    LAUNCH_SLOTS = 1 << 16,  // launches in flight; slot 0 means none
};

#define STAMP_BIT (UINT64_C(1) << 63)
// A tail so far ahead that the device never waits again.
#define RING_ABANDONED (UINT64_C(1) << 62)

typedef struct {
    uint64_t tail; // words read so far
    uint64_t padding[15];
    uint64_t words[RING_WORDS];
} ring;

RING_FUNCTION uint64_t ring_stamp(uint64_t position) {
    return position & RING_WORDS ? 0 : STAMP_BIT;
}

RING_FUNCTION uint32_t ring_of_block(uint32_t block, uint32_t rings) {
    return block / NEIGHBOURING_BLOCKS % rings;
}

// What follows a packet's header.
typedef enum {
    PACKET_STRIDED,  // base, lane stride, row stride and row shift, as in `record`
    PACKET_LISTED,   // the address of each active lane
    PACKET_BULK,     // address and bytes
    PACKET_TENSOR,   // the start of a tensor map, then coordinates, then 1 unless the mode is tiled
    PACKET_FINISHED, // dynamic shared memory. Each ring gets one when every thread has exited
} packet_form;

enum {
    HEADER_WORDS = 4,
    STRIDED_WORDS = 4,
    BULK_WORDS = 2,
    TENSOR_MAP_WORDS = 15, // of 32 bits
    TENSOR_RANKS = 5,
    TENSOR_WORDS = TENSOR_MAP_WORDS + TENSOR_RANKS + 1,
    PACKET_UNIT_WORDS = 8, // whole cache lines cross the bus fastest
    PACKET_MAX_WORDS = 40,
};

RING_FUNCTION uint32_t packet_words(uint32_t payload_words) {
    return (HEADER_WORDS + payload_words + PACKET_UNIT_WORDS - 1) & ~(PACKET_UNIT_WORDS - 1U);
}

// What a patch can tell about an instruction without its opcode.
RING_FUNCTION uint32_t shape_of(ws_kind kind, ws_space space, uint32_t width, uint32_t hints) {
    return (uint32_t)kind | (uint32_t)space << 2 | width << 4 | hints << 16;
}

RING_FUNCTION ws_site shape_site(uint32_t shape) {
    ws_site site = {0,
                    (ws_kind)(shape & 3),
                    (ws_space)(shape >> 2 & 3),
                    shape >> 4 & 0xfff,
                    shape >> 16,
                    0,
                    NULL,
                    NULL};
    return site;
}

typedef struct {
    uint32_t words, form, slot, shape;
    uint64_t pc; // absolute
    uint32_t mask;
    ws_warp warp;
} packet_header;

RING_FUNCTION uint64_t header_word(const packet_header *h, uint32_t index) {
    return index == 0   ? h->words | h->form << 8 | h->slot << 12 | (uint64_t)h->shape << 28
           : index == 1 ? h->pc
           : index == 2 ? h->mask | (uint64_t)(h->warp.warp | h->warp.sm << 8) << 32
                        : h->warp.block;
}

RING_FUNCTION packet_header header_from_words(const uint64_t words[HEADER_WORDS]) {
    uint32_t first = (uint32_t)words[0], place = (uint32_t)(words[2] >> 32);
    packet_header h = {first & 0xff,
                       first >> 8 & 0xf,
                       first >> 12 & 0xffff,
                       (uint32_t)(words[0] >> 28),
                       words[1],
                       (uint32_t)words[2],
                       {words[3], place & 0xff, place >> 8}};
    return h;
}
