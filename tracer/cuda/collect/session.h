// The collector's side of one context's connection.
#pragma once

#include "tracer/cuda/collect/recording.h"
#include "traces/selection.h"

typedef struct {
    selection wanted; // well formed. Each context numbers the launches that pass the other tests
    bool profiler_gated;
    bool with_source;
    const char *nvdisasm;
} session_settings;

static inline bool session_is_selective(const session_settings *settings) {
    return settings->wanted.kernel || settings->wanted.launches || settings->profiler_gated;
}

// Serves messages until the other side hangs up, then closes the connection.
void session_serve(int connection, const session_settings *settings, recording *trace);
