// How many blocks of a launch an SM holds, and how much L1 their shared memory leaves.
#pragma once

#include "analyzer/gpu/gpu.h"

typedef struct {
    uint32_t blocks; // at least 1, even where a block does not fit
    bool fits;
    uint64_t l1_bytes;
} occupancy;

occupancy occupancy_of(const gpu *g, const ws_launch *launch);
