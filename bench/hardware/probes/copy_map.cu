// Copies MIB mebibytes from the host as a new process's first act, then times a read of each line
// from the start, and prints what share of each mebibyte came from L2. Usage: MIB=32 copy_map
#include "probe.cuh"

constexpr int SLOWEST_HIT = 580; // the timing probe: a read from DRAM takes 600 cycles or more
constexpr int MOST_MIB = 128, APART = 32;

__device__ unsigned hits[MOST_MIB * APART];

__global__ void measured(const char *data, unsigned lines) {
    for (unsigned line = blockIdx.x; line < lines; line += gridDim.x)
        if (timed(ld, data + line * LINE + threadIdx.x * 4) < SLOWEST_HIT && threadIdx.x == 0)
            atomicAdd(&hits[line / (MIB / LINE) * APART], 1);
}

int main() {
    const char *asked = getenv("MIB");
    const unsigned mib = std::clamp(asked ? atoi(asked) : 32, 1, MOST_MIB);
    std::vector<char> host(mib * MIB);
    char *data;
    unsigned *counts;
    cudaGetSymbolAddress((void **)&counts, hits);
    cudaMalloc(&data, host.size());
    cudaMemcpy(data, host.data(), host.size(), cudaMemcpyHostToDevice);
    measured<<<2 * sm_count(), 32>>>(data, mib * MIB / LINE);
    auto found = download(counts, mib * APART);
    printf("mib=%u, percent from L2:", mib);
    for (unsigned m = 0; m < mib; m++)
        printf(" %zu", 100 * found[m * APART] / (MIB / LINE));
    puts("");
}
