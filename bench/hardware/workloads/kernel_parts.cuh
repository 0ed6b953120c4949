// What the assorted and the held-out kernels share.
#pragma once
#include "common.cuh"

#define LANE (threadIdx.x % 32)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__device__ float warp_sum(float v) {
    for (int step = 16; step; step /= 2)
        v += __shfl_xor_sync(~0u, v, step);
    return v;
}
__device__ float dot(float4 a, float4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
__device__ unsigned scramble(unsigned x) {
    x *= 0x9e3779b1u;
    return (x ^ x >> 15) * 0x85ebca6bu >> 4;
}

static float4 *quads(size_t n) {
    return (float4 *)floats(4 * n);
}
static int *ints(size_t n) {
    return upload(std::vector<int>(n));
}

static unsigned char *bytes(size_t n) {
    return (unsigned char *)floats((n + 3) / 4);
}
