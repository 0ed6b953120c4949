// Kernels that each load one mechanism with a full GPU, at several sizes. The model is tuned on
// them. Usage: stress NAME | all
#include "common.cuh"

__device__ unsigned mix(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

extern "C" {
// Each lane walks its own row, so a warp holds 32 lines at a time.
__global__ void lane_rows(const float *a, float *out, int width) {
    float s = 0;
#pragma unroll 1
    for (int k = 0; k < width; k++)
        s += a[TID * width + k];
    out[TID] = s;
}
// Each block loops over its own part.
__global__ void block_loops(const float4 *a, float *out, int quads, int passes) {
    float s = 0;
#pragma unroll 1
    for (int k = threadIdx.x; k < quads * passes; k += blockDim.x) {
        float4 v = a[blockIdx.x * quads + k % quads];
        s += v.x + v.y + v.z + v.w;
    }
    out[TID] = s;
}
// Every block reads the same array, in step.
__global__ void in_step(const float *a, float *out, int n) {
    float s = 0;
#pragma unroll 4
    for (int k = threadIdx.x; k < n; k += blockDim.x)
        s += a[k];
    out[TID] = s;
}
// Runs of `sharers` blocks read the same part.
__global__ void neighbours(const float *a, float *out, int sharers) {
    out[TID] = a[blockIdx.x / sharers * blockDim.x + threadIdx.x];
}
// Groups of eight lanes read random sectors, one after another.
__global__ void random_sectors(const float *a, float *out, int sectors) {
    float s = 0;
#pragma unroll 1
    for (int k = 0; k < 16; k++)
        s += a[mix(TID / 8 * 16 + k) % sectors * 8 + TID % 8];
    out[TID] = s;
}
__global__ void spill(float *out, int words) {
    float t[128], s = 0;
#pragma unroll 1
    for (int k = 0; k < words; k++)
        t[k] = k;
#pragma unroll 1
    for (int k = 0; k < words; k++)
        s += t[k];
    out[TID] = s;
}
__global__ void shift(const float4 *in, float4 *out) {
    out[TID] = in[TID];
}
}

static void run_rows(int blocks, int width) {
    lane_rows<<<blocks, 256>>>(floats(blocks * 256 * width), floats(blocks * 256), width);
}
static void run_loops(int kib) {
    block_loops<<<528, 512>>>((float4 *)floats(528 * kib * 256), floats(528 * 512), kib * 64, 3);
}
static void run_in_step(int blocks, int kib) {
    in_step<<<blocks, 256>>>(floats(kib * 256), floats(blocks * 256), kib * 256);
}
static void run_neighbours(int sharers) {
    neighbours<<<8192, 256>>>(floats(1 << 21), floats(1 << 21), sharers);
}
static void run_random(int kib) {
    random_sectors<<<528, 256>>>(floats(kib * 256), floats(528 * 256), kib * 32);
}
static void run_spill(int blocks, int words) {
    spill<<<blocks, 256>>>(floats(blocks * 256), words);
}
static void run_shift(int mib, bool in_place) {
    float4 *a = (float4 *)floats(mib << 18), *b = in_place ? a : (float4 *)floats(mib << 18);
    for (int i = 0; i < 3; i++, std::swap(a, b))
        shift<<<mib * 256, 256>>>(a, b);
}

static const Workload table[] = {
    {"lane_rows_32_warps", [] { run_rows(528, 32); }},
    {"lane_rows_48_warps", [] { run_rows(792, 32); }},
    {"lane_rows_64_warps", [] { run_rows(1056, 32); }},
    {"lane_rows_many_blocks", [] { run_rows(3072, 24); }},
    {"block_loops_40kib", [] { run_loops(40); }},
    {"block_loops_56kib", [] { run_loops(56); }},
    {"block_loops_80kib", [] { run_loops(80); }},
    {"in_step_1_block", [] { run_in_step(132, 128); }},
    {"in_step_8_blocks", [] { run_in_step(1056, 32); }},
    {"in_step_large", [] { run_in_step(132, 512); }},
    {"neighbours_2", [] { run_neighbours(2); }},
    {"neighbours_16", [] { run_neighbours(16); }},
    {"neighbours_256", [] { run_neighbours(256); }},
    {"random_sectors_32kib", [] { run_random(32); }},
    {"random_sectors_384kib", [] { run_random(384); }},
    {"random_sectors_8mib", [] { run_random(8192); }},
    {"spill_32_words", [] { run_spill(264, 32); }},
    {"spill_64_words", [] { run_spill(264, 64); }},
    {"spill_128_words", [] { run_spill(264, 128); }},
    {"spill_many_blocks", [] { run_spill(2112, 16); }},
    {"shift_8mib", [] { run_shift(8, false); }},
    {"shift_16mib", [] { run_shift(16, false); }},
    {"shift_24mib", [] { run_shift(24, false); }},
    {"shift_in_place_30mib", [] { run_shift(30, true); }},
};
int main(int argc, char **argv) {
    return dispatch(argc, argv, table);
}
