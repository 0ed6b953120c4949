// What the probes share: every kind of memory instruction, timers, and the map of the chip.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

constexpr size_t KIB = 1 << 10, MIB = 1 << 20, LINE = 128;
constexpr int MAX_SMS = 256;

// Waits for the GPU, and stops the program if anything has failed.
inline void finish() {
    cudaDeviceSynchronize();
    if (cudaError_t error = cudaGetLastError()) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}
template <class T> T *zeros(size_t count) {
    T *p;
    cudaMalloc(&p, count * sizeof(T));
    cudaMemset(p, 0, count * sizeof(T));
    finish();
    return p;
}
template <class T> std::vector<T> download(const T *p, size_t count) {
    std::vector<T> v(count);
    cudaMemcpy(v.data(), p, count * sizeof(T), cudaMemcpyDeviceToHost);
    finish();
    return v;
}
inline int attribute(cudaDeviceAttr which) {
    int value;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}
inline int sm_count() {
    return attribute(cudaDevAttrMultiProcessorCount);
}

// Launches one block on each SM, by giving each all the shared memory.
template <class... Args> void on_each_sm(void (*kernel)(Args...), int threads, Args... args) {
    int smem = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, smem);
    kernel<<<sm_count(), threads, smem>>>(args...);
    finish();
}

__device__ inline unsigned sm_id() {
    unsigned id;
    asm volatile("mov.u32 %0, %smid;" : "=r"(id));
    return id;
}
__device__ inline uint64_t nanoseconds() {
    uint64_t t;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(t));
    return t;
}
__device__ inline unsigned cycles() {
    unsigned t;
    asm volatile("mov.u32 %0, %clock;" : "=r"(t)::"memory");
    return t;
}
__device__ inline void wait_cycles(unsigned count) {
    for (unsigned start = cycles(); cycles() - start < count;) {
    }
}
__host__ __device__ inline unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}
// Makes the thread wait for a loaded value. All memory holds zeros.
__device__ inline void await(unsigned value) {
    if (value)
        __trap();
}

#define OPS(EACH)                                                                                  \
    EACH(ld, "ld.global.u32 %0, [%1];")                                                            \
    EACH(ld_nc, "ld.global.nc.u32 %0, [%1];")                                                      \
    EACH(ld_cg, "ld.global.cg.u32 %0, [%1];")                                                      \
    EACH(ld_cs, "ld.global.cs.u32 %0, [%1];")                                                      \
    EACH(ld_lu, "ld.global.lu.u32 %0, [%1];")                                                      \
    EACH(ld_cv, "ld.global.cv.u32 %0, [%1];")                                                      \
    EACH(ld_no_allocate, "ld.global.L1::no_allocate.u32 %0, [%1];")                                \
    EACH(ld_evict_last, "ld.global.L1::evict_last.u32 %0, [%1];")                                  \
    EACH(ld_128b, "ld.global.L2::128B.u32 %0, [%1];")                                              \
    EACH(st, "st.global.u32 [%1], %0;")                                                            \
    EACH(st_cg, "st.global.cg.u32 [%1], %0;")                                                      \
    EACH(st_cs, "st.global.cs.u32 [%1], %0;")                                                      \
    EACH(st_wt, "st.global.wt.u32 [%1], %0;")                                                      \
    EACH(red, "red.global.add.u32 [%1], %0;")                                                      \
    EACH(atom, "atom.global.add.u32 %0, [%1], %0;")
#define OP_ENUM(name, ptx) name,
#define OP_NAME(name, ptx) #name,
#define OP_CASE(name, ptx)                                                                         \
    case name:                                                                                     \
        asm volatile(ptx : "+r"(value) : "l"(address) : "memory");                                 \
        break;
enum Op { OPS(OP_ENUM) OP_COUNT };
inline const char *const op_names[] = {OPS(OP_NAME)};

__device__ __forceinline__ unsigned access(Op op, const char *address) {
    unsigned value = 0;
    switch (op) {
        OPS(OP_CASE)
    default:
        break;
    }
    return value;
}
// The compiler cannot see that this is zero, so it cannot move a timed load ahead of the timer.
static __constant__ unsigned opaque_zero;
__device__ __forceinline__ unsigned timed(Op op, const char *address) {
    unsigned start = cycles();
    await(access(op, address + (start & opaque_zero)));
    return cycles() - start;
}

static __global__ void read_all(const uint4 *data) {
    await(data[blockIdx.x * 256 + threadIdx.x].x);
}

// Pushes everything out of L2 by reading several times its size.
inline void empty_l2() {
    static const size_t count = 4 * (size_t)attribute(cudaDevAttrL2CacheSize) / sizeof(uint4);
    static const uint4 *data = zeros<uint4>(count);
    read_all<<<count / 256, 256>>>(data);
    finish();
}
