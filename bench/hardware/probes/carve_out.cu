// Launches of many shapes, for the profiler to say which carve-out the driver gives each.
#include "probe.cuh"

template <int registers, int static_bytes>
__global__ __maxnreg__(registers) void measured(float *data) {
    if (!data)
        return;
    float held[registers];
    for (int i = 0; i < registers; i++)
        held[i] = __ldcv(data + i);
    if constexpr (static_bytes > 0) {
        __shared__ float tile[static_bytes / 4];
        tile[threadIdx.x] = held[0];
        __syncthreads();
        held[0] = tile[(int)held[1]];
    }
    for (int i = 0; i < registers; i++)
        __stwt(data + i, held[registers - 1 - i]);
}

template <int registers, int static_bytes>
static void launch(int blocks, int threads, int dynamic_bytes) {
    printf("case blocks=%d threads=%d static=%d dynamic=%d\n", blocks, threads, static_bytes,
           dynamic_bytes);
    auto kernel = measured<registers, static_bytes>;
    if (dynamic_bytes > 48 * KIB)
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic_bytes);
    kernel<<<blocks, threads, dynamic_bytes>>>(nullptr);
    finish();
}

int main() {
    for (int threads : {32, 64, 128, 256, 512, 1024}) {
        for (int bytes :
             {0, 128, 512, 1024, 2048, 3072, 4096, 6144, 8192, 12288, 16384, 24576, 32768, 49152})
            launch<32, 0>(8192, threads, bytes);
        launch<32, 4096>(8192, threads, 0);
        for (int bytes : {0, 1024, 2048, 4096, 8192, 16384, 32768})
            launch<64, 0>(8192, threads, bytes);
    }
    for (int bytes : {0, 2048, 4096, 8192, 16384, 32768}) {
        launch<128, 0>(8192, 128, bytes);
        launch<128, 0>(8192, 256, bytes);
        launch<32, 0>(1, 256, bytes);
        launch<32, 0>(264, 256, bytes);
    }
    for (int bytes : {57344, 65536, 102400})
        launch<32, 0>(8192, 1024, bytes), launch<64, 0>(8192, 1024, bytes);
}
