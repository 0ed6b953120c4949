// Warps write words of their stacks and read them back, for the profiler to count the L1 misses.
// They fit in L1, so the misses are conflicts, which show how local memory is laid out.
#include "probe.cuh"

template <int frame> __global__ void measured(int words) {
    unsigned stack[frame], sum = 0;
#pragma unroll 1
    for (int k = 0; k < words; k++)
        stack[k] = opaque_zero;
    __syncthreads();
#pragma unroll 1
    for (int k = 0; k < words; k++)
        sum += stack[k];
    await(sum);
}
template <int frame> static void run() {
    for (int blocks : {1, sm_count()})
        for (int warps : {4, 8, 16, 32})
            for (int words : {8, 16, 32, 48, 64, 128, 200})
                if (words <= frame && warps * words >= 256 && warps * words <= 1600) {
                    printf("case frame=%d blocks=%d warps=%d words=%d\n", frame, blocks, warps,
                           words);
                    measured<frame><<<blocks, warps * 32>>>(words);
                    finish();
                }
}

int main() {
    run<64>();
    run<200>();
    run<512>();
}
