// Built as relocatable code, where a callee lies apart from its kernel and kernels may launch.
#include "common.cuh"

extern "C" {
__device__ __noinline__ int fetch(const int *from) {
    return from[THREAD]; // in the callee
}

__global__ void caller(const int *from, int *to) {
    to[THREAD] = fetch(from);
}

__global__ void parent(int *array) {
    array[0] = 1;
    caller<<<4, 64>>>(array, array + 256);
}
}

static void run_callee() {
    caller<<<1, 32>>>(zeros(32), zeros(32));
    synchronize();
}

static void run_nested() {
    parent<<<1, 1>>>(zeros(512));
    run_callee();
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(callee), CASE(nested)};
    return run_case(argc, argv, cases);
}
