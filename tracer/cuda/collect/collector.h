// Listens for the traced program's contexts, and serves each on a thread of its own.
#pragma once

#include "tracer/cuda/collect/session.h"

typedef struct collector collector;

// Both arguments must outlive it.
collector *collector_start(const session_settings *settings, recording *trace, ws_error *error);
// The value that SOCKET_VARIABLE must have in the program's environment.
const char *collector_address(const collector *c);
// Waits until every context that has connected is gone, and frees the collector.
void collector_finish(collector *c);
