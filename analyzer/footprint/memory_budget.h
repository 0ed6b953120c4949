// The limit of --max-memory, for analyses that must remember a footprint or the future.
#pragma once

#include "base/error.h"

// Half of the machine's memory.
uint64_t default_max_memory(void);

// Tables double as they grow, so `bytes` of them may take half of the limit.
static inline bool within_budget(uint64_t bytes, uint64_t max_memory) {
    return bytes <= max_memory / 2;
}

// Always false. `what` completes "needs more than --max-memory to ...".
bool fail_over_budget(ws_error *error, const char *what, uint64_t max_memory);
