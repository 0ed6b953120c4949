// Empties one context's rings into the trace, with a thread for each ring. One thread calls these.
#pragma once

#include "tracer/cuda/collect/kernel.h"
#include "tracer/cuda/ring.h"

typedef struct drain drain;

drain *drain_start(recording *trace, ring *rings, uint32_t ring_count);
// Begins the launch in the trace, and returns the slot that its packets must name: 0 if the capture
// has stopped. The launch is ended when the device says that it has finished.
uint32_t drain_begin_launch(drain *d, const ws_launch *launch, captured_kernel *kernel);
// Waits until what is in the rings now has been written. Returns how many launches are unfinished.
uint32_t drain_settle(drain *d);
// Takes what is left, drops the unfinished launches with a note, and frees the drain.
void drain_stop(drain *d);
