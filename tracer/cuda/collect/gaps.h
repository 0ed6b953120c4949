// Accesses that no patch reports, and the notes that say so.
#pragma once

#include <stdint.h>

// As bit numbers.
typedef enum {
    GAP_TENSOR_LOAD, // unless the Sanitizer API is new enough
    GAP_TENSOR_STORE,
    GAP_TEXTURE,
    GAP_PREFETCH,
    GAP_MULTICAST_MEMORY,
    GAP_MMA_OPERAND,
    GAP_CLUSTER_COPY,
    GAP_DEVICE_LAUNCH,
    GAP_KINDS,
} gap_kind;

const char *gap_note(gap_kind gap);

// The bit of the gap that this opcode leaves, or 0.
uint32_t gaps_of(const char *opcode);
