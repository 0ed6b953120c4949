// The first failure among threads. All zeros is no failure.
#pragma once

#include "base/error.h"

#include <stdatomic.h>

typedef struct {
    atomic_bool happened;
    ws_error error;
} shared_failure;

static inline void failure_record(shared_failure *failure, const ws_error *error) {
    if (!atomic_exchange(&failure->happened, true))
        failure->error = *error;
}

// Call this once the threads have joined. Returns true if none failed.
static inline bool failure_report(const shared_failure *failure, ws_error *error) {
    if (failure->happened)
        *error = failure->error;
    return !failure->happened;
}
