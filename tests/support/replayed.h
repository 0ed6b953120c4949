// Replays of a test's trace on the `flat` GPU. Any failure fails the test.
#pragma once

#include "analyzer/replay/replay.h"
#include "tests/support/built_trace.h"

// `settings` are KEY=VALUE, with spaces between.
gpu flat_gpu(const char *settings, ...) PRINTF_LIKE(1);

typedef struct {
    const char *l1_policy, *l2_policy, *schedule; // NULL for the defaults
    bool cold, keep_l1;
    // These get `context`.
    void (*on_launch)(void *context, const launch_start *start);
    void (*on_request)(void *context, const request *q, const l1_outcome *outcomes);
    void *context;
} replay_options;

// Returns the counters of all launches together. Hooks are called on one thread.
counters replay_total(const trace *t, const gpu *g, replay_options options);
