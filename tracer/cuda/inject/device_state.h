// What the patches keep in a context's device memory.
#pragma once

#include "tracer/cuda/ring.h"

// The state is aligned to this, so that a pointer into it also finds the rest.
enum { DEVICE_STATE_ALIGNMENT = 1 << 20 };

// In words. Each has a cache line to itself: all warps add to `head`, and waiting ones poll
// `limit`.
typedef struct {
    unsigned long long head, head_padding[15];
    unsigned long long limit, limit_padding[15];
} ring_cursor;

// All kernels of a graph are given the same pointer, so each finds its slot by adding its grid's
// number to the ticket that the pointer stands for. The ticket is kept beside the slot, to tell
// an untraced kernel from whichever owns the entry.
RING_FUNCTION uint32_t graph_entry_index(uint32_t ticket, uint64_t grid) {
    return (uint32_t)((ticket + grid) % LAUNCH_SLOTS);
}

RING_FUNCTION uint32_t graph_entry(uint32_t ticket, uint32_t slot) {
    return ticket * LAUNCH_SLOTS + slot;
}

// A launch's patches are given the address of its element of `exited_threads`, those of a graph
// the address of element `ticket` of `graph_entries`, and untraced ones NULL.
typedef struct {
    ring_cursor cursors[MAX_RINGS];
    ring *rings;
    uint64_t ring_count, padding[14];
    unsigned long long exited_threads[LAUNCH_SLOTS]; // by slot
    uint32_t graph_entries[LAUNCH_SLOTS];
} device_state;
