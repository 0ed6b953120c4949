// Warps of one SM miss on different sectors of a line, for the profiler to count the requests that
// L1 sends. Each case makes ROUNDS times `warps` reads of a sector.
#include "probe.cuh"

constexpr unsigned ROUNDS = 200;

// With `between`, other lines are asked for between the sectors of one.
__global__ void measured(const char *data, unsigned delay, unsigned between) {
    unsigned warp = threadIdx.x / 32, lines = blockDim.x / 128;
    unsigned line = between ? warp % lines : warp / 4, sector = between ? warp / lines : warp % 4;
    for (unsigned round = 0; round < ROUNDS; round++) {
        const char *address = data + (round * lines + line) * LINE + sector * 32;
        __syncthreads();
        if (delay)
            wait_cycles(sector * delay);
        await(access(ld, address));
    }
}
// One warp asks for a line's sectors in turn, with `between` other lines and `work` dependent
// instructions after each.
template <int between, int work> __global__ void measured(const char *data) {
    for (unsigned round = 0; round < ROUNDS; round++) {
        const char *at = data + round * (between + 1) * LINE;
        unsigned values[4][between + 1], sum = 0;
#pragma unroll
        for (int sector = 0; sector < 4; sector++) {
#pragma unroll
            for (int line = 0; line <= between; line++)
                values[sector][line] = access(ld, at + line * LINE + sector * 32);
#pragma unroll
            for (int i = 0; i < work; i++)
                at += (size_t)at >> 60 & opaque_zero;
        }
        for (auto &row : values)
            for (unsigned value : row)
                sum += value;
        await(sum);
    }
}
template <int between, int work> static void run_one_warp(const char *data) {
    printf("case one_warp between=%d work=%d\n", between, work);
    measured<between, work><<<1, 32>>>(data);
    finish();
}

int main() {
    const char *data = zeros<char>(MIB);
    for (unsigned warps : {4, 8, 32})
        for (unsigned between : {0, 1})
            for (unsigned delay : {0, 1, 10, 20, 40}) {
                printf("case warps=%u between=%u delay=%u\n", warps, between, delay);
                measured<<<1, warps * 32>>>(data, delay, between);
                finish();
            }
    run_one_warp<0, 0>(data);
    run_one_warp<1, 0>(data);
    run_one_warp<3, 0>(data);
    run_one_warp<0, 1>(data);
    run_one_warp<0, 2>(data);
}
