// The program's code: which of it is patched, and what the collector has been told about it.
// Callers hold `tracing_lock`.
#pragma once

#include "tracer/cuda/inject/context.h"

typedef struct traced_module traced_module;

typedef struct {
    size_t offset, bytes;
} parameter_place;

typedef struct {
    CUfunction handle;
    traced_module *module;
    bool wanted; // by its name
    bool sent;
    uint32_t number;
    VECTOR(parameter_place) parameters;
} traced_kernel;

void module_loaded(traced_context *context, const Sanitizer_ResourceModuleData *loaded);
void module_unloading(traced_context *context, CUmodule handle);
void modules_forget(traced_context *context);

// Patches or unpatches a module, or with NULL all of them, and treats new ones likewise. This
// would deadlock within the launch callback, where the driver holds the stream's lock.
void modules_set_patched(traced_context *context, traced_module *module, bool patched);

bool kernel_name_wanted(traced_context *context, const char *name);
// `function` is the handle in the program's launch call, or NULL. The result is NULL if the driver
// did not announce the kernel's module.
traced_kernel *kernel_of_launch(traced_context *context, const Sanitizer_LaunchData *launch,
                                void *function);
// NULL until that handle has been launched once.
const traced_kernel *kernel_of_call(traced_context *context, void *function);
// Makes sure that the collector knows the kernel. False if it cannot be traced.
bool kernel_describe(traced_context *context, traced_kernel *kernel, const char *name);
