// Decides which launches are traced, and describes those to the collector.
#pragma once

#include "tracer/cuda/inject/context.h"

// What the program passed to a launch. Arguments come as a pointer to each, or packed in `extra`.
typedef struct {
    void *function;
    void **each, **extra;
} launch_call;

// Between cudaProfilerStart and cudaProfilerStop.
extern atomic_bool profiler_started;

// A thread calls these three in order; the second is left out if the driver refuses the launch.
void launch_call_entered(traced_context *context, launch_call call);
void launch_beginning(const Sanitizer_LaunchData *launch);
void launch_call_left(void);

// A graph keeps its kernels as they were when it was built, so from then on all code stays patched.
void graph_building(traced_context *context);
void graph_launch_beginning(void);
void graph_kernel_beginning(const Sanitizer_GraphNodeLaunchData *node);
