// A traced kernel as the trace describes it: its sites, its parameters' names and its caveats.
#pragma once

#include "tracer/cuda/collect/listing.h"
#include "tracer/cuda/collect/recording.h"
#include "tracer/cuda/protocol.h"

typedef struct {
    function_message info;
    char *name;
} device_function;

// All of a module's callees are known before the first of its kernels.
typedef struct {
    char *cubin;
    size_t cubin_bytes;
    VECTOR(device_function) callees;
    listing *whole; // shared by its kernels, if it is small
} captured_module;

// After its kernels.
void module_free(captured_module *module);

typedef struct {
    recording *trace;
    const char *nvdisasm;
    bool with_source, sees_tensor_copies;
} kernel_settings;

typedef struct captured_kernel captured_kernel;

// Takes over the function's name.
captured_kernel *kernel_new(const kernel_settings *settings, captured_module *module,
                            device_function function);
void kernel_free(captured_kernel *kernel);

const char *kernel_name(const captured_kernel *kernel);
// A launch with what the kernel decides filled in.
ws_launch kernel_launch(const captured_kernel *kernel);
// NULL if unknown.
const char *kernel_parameter_name(const captured_kernel *kernel, uint32_t parameter);

// Any thread may call the rest. These two may wait for the disassembly.

// The site for an absolute PC and a packet's shape, which is added to the trace when it is new.
uint32_t kernel_site(captured_kernel *kernel, uint64_t pc, uint32_t shape);
// Notes what the kernel's code does that no patch reports.
void kernel_note_gaps(captured_kernel *kernel);
void kernel_note_undecoded_copy(captured_kernel *kernel);
