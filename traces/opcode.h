// What a SASS opcode, such as "LDG.E.64.STRONG.GPU", does to memory.
#pragma once

#include "warpsight.h"

typedef enum {
    OPCODE_OTHER,    // none of those below: arithmetic, control flow, or one we do not know
    OPCODE_UNCACHED, // has an address, but is no data access: constants, prefetches, cache control
    OPCODE_ACCESS,   // always reaches the same space
    OPCODE_GENERIC,  // its addresses decide the space, given here as global
    OPCODE_BARRIER,
} opcode_class;

// For the last three classes, sets the site's kind, space, width and hints, and nothing else.
// A copy between spaces (WS_HINT_ASYNC, WS_HINT_BULK) is described by its global half.
opcode_class opcode_describe(const char *opcode, ws_site *site);

// The lanes whose addresses count: all, except for ldmatrix and stmatrix of one or two matrices.
uint32_t opcode_lanes(const char *opcode);

// Whether an address of LDGSTS is its shared destination and not its global source. That is an
// offset below 256 KiB, with the rank of a block in its cluster above it.
static inline bool is_smem_offset(uint64_t address) {
    return !(address & ~UINT64_C(0x0f03ffff));
}

// Turns the description of LDGSTS into that of its shared half.
static inline void describe_smem_half(ws_site *site) {
    site->kind = WS_STORE;
    site->space = WS_SMEM;
    site->hints = WS_HINT_ASYNC | WS_HINT_NO_WAIT;
}

// Whether `opcode` is `mnemonic`, perhaps with further suffixes.
bool opcode_is(const char *opcode, const char *mnemonic);
