// The CUDA driver's functions, looked up once the program has loaded it. Linking to it instead
// would stop every program from starting on a machine that has none.
#pragma once

#include <cuda.h>

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxPopCurrent_v2)                                                                          \
    X(cuCtxPushCurrent_v2)                                                                         \
    X(cuCtxRecordEvent)                                                                            \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetName)                                                                             \
    X(cuEventCreate)                                                                               \
    X(cuEventQuery)                                                                                \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncGetName)                                                                               \
    X(cuFuncGetParamInfo)                                                                          \
    X(cuGraphKernelNodeGetParams_v2)                                                               \
    X(cuKernelGetName)                                                                             \
    X(cuMemHostGetDevicePointer_v2)                                                                \
    X(cuMemHostRegister_v2)                                                                        \
    X(cuModuleGetGlobal_v2)

#define DECLARE_FUNCTION(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
typedef struct {
    DRIVER_FUNCTIONS(DECLARE_FUNCTION)
} driver_functions;

extern driver_functions driver;

// Returns the name of a function that the driver lacks, or NULL if it has them all.
const char *driver_load(void);
