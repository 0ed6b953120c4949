// The CUDA contexts of the traced program.
#pragma once

#include "tracer/cuda/inject/device_state.h"
#include "tracer/cuda/inject/driver.h"
#include "tracer/cuda/inject/link.h"

#include <sanitizer.h>
#include <stdatomic.h>

typedef struct {
    CUcontext handle;
    collector_link link;
    bool selective; // only some launches are wanted
    bool profiler_gated;

    atomic_bool prepared;
    device_state *state; // on the device; NULL if it could not be set up
    CUevent idle_event;

    void *modules, *aliases; // search trees
    bool has_patch_code, patches_new_modules;
    atomic_bool uses_graphs;
    uint32_t modules_sent, kernels_sent;

    uint64_t matching_launches;
    reply wanted_range;
    uint32_t graph_kernels;
    atomic_bool stopped;
    atomic_bool unsettled; // traced launches may not be in the file yet
} traced_context;

// Guards modules, kernels and launches; the Sanitizer API also wants its patch calls one at a time.
extern pthread_mutex_t tracing_lock;

void context_created(CUcontext handle, CUdevice device);
// Frees the context, whose modules must be gone.
void context_destroyed(traced_context *context);
// A NULL handle stands for the thread's current context. NULL if it is not being traced.
traced_context *context_find(CUcontext handle);

// Sets up the rings, the first time. Whether launches can be traced.
bool context_prepare(traced_context *context);
// Waits for the work that has been queued so far. False if it is still running after `seconds`.
bool context_wait_idle(traced_context *context, unsigned seconds);
// Returns once the launches that have finished are safe in the file.
void context_settle(traced_context *context);
// Lets traced launches finish, for a program that ends without waiting for them.
void context_finish(traced_context *context);

// Reports a failed call to the user.
bool sanitizer_ok(traced_context *context, SanitizerResult result, const char *purpose);
