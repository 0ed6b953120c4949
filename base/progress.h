// A bar on standard error. It shows only on a terminal, and only once the work has taken a second.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *label; // must outlive the bar
    uint64_t total;
    bool enabled;
    int64_t start_ms;
    _Atomic uint64_t done;
    _Atomic int64_t next_draw_ms;
} progress;

// With a `total` of 0, which means unknown, the bar shows only the time taken.
void progress_start(progress *bar, const char *label, uint64_t total);
// From any thread. `bar` may be NULL. Off a terminal this costs a test; on one, an atomic addition
// and a look at the clock, so call it per block or chunk and not per record.
void progress_add(progress *bar, uint64_t amount);
// Erases the bar. Call it on failure too.
void progress_finish(progress *bar);
