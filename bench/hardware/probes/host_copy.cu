// Copies MIB mebibytes from the host as a new process's first act, then reads them back from the
// end, for the profiler to count what the copy left in L2. Usage: MIB=4 host_copy
#include "probe.cuh"

__global__ void measured(const uint4 *data) {
    await(data[(gridDim.x - 1 - blockIdx.x) * 256 + threadIdx.x].x);
}

int main() {
    const char *mib = getenv("MIB");
    std::vector<uint4> host((mib ? atoi(mib) : 4) * MIB / sizeof(uint4));
    uint4 *data;
    cudaMalloc(&data, host.size() * sizeof(uint4));
    cudaMemcpy(data, host.data(), host.size() * sizeof(uint4), cudaMemcpyHostToDevice);
    printf("case mib=%zu\n", host.size() * sizeof(uint4) / MIB);
    measured<<<host.size() / 256, 256>>>(data);
    finish();
}
