// What the test programs share. Each takes the name of one of its cases.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) check((call), #call)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define DRIVER(name) ((decltype(&name))driver_function(#name))

inline void check(int status, const char *call) {
    if (status) {
        fprintf(stderr, "%s failed with %d\n", call, status);
        exit(1);
    }
}

inline void *driver_function(const char *name) {
    void *function;
    CHECK(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
    return function;
}

inline int *zeros(size_t count) {
    int *array;
    CHECK(cudaMalloc(&array, count * sizeof(int)));
    CHECK(cudaMemset(array, 0, count * sizeof(int)));
    return array;
}

inline void synchronize() {
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}

struct test_case {
    const char *name;
    void (*run)();
};

#define CASE(name)                                                                                 \
    { #name, run_##name }

template <size_t N> int run_case(int argc, char **argv, const test_case (&cases)[N]) {
    for (const test_case &c : cases)
        if (argc == 2 && strcmp(argv[1], c.name) == 0) {
            c.run();
            return 0;
        }
    fprintf(stderr, "usage: %s CASE\n", argv[0]);
    return 2;
}
