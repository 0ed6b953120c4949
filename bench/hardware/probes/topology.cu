// Prints each SM's GPC and partition, which addresses are near SM 0, and where and when blocks
// start.
#include "chip.cuh"

struct Start {
    uint64_t nanoseconds;
    unsigned sm, cycles;
};
__global__ void note_start(Start *starts, unsigned work) {
    if (threadIdx.x == 0)
        starts[blockIdx.y * gridDim.x + blockIdx.x] = {nanoseconds(), sm_id(), cycles()};
    wait_cycles(work);
}

static void print_block_order(dim3 grid, int threads, unsigned work) {
    size_t blocks = grid.x * grid.y;
    Start *out = zeros<Start>(blocks);
    for (int launch = 0; launch < 3; launch++) {
        note_start<<<grid, threads>>>(out, work);
        auto starts = download(out, blocks);
        printf("blocks %ux%u threads %d work %u (sm:ns:cycle)", grid.x, grid.y, threads, work);
        for (Start s : starts)
            printf(" %u:%ld:%u", s.sm, (long)(s.nanoseconds - starts[0].nanoseconds), s.cycles);
        puts("");
    }
}

int main() {
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    printf("%s: %d SMs, L2 %d bytes, %d kHz\n", device.name, sm_count(), device.l2CacheSize,
           attribute(cudaDevAttrClockRate));
    auto gpc = gpc_of_sms(), partition = partition_of_sms();
    for (int sm = 0; sm < sm_count(); sm++)
        printf("sm %d gpc %d partition %d\n", sm, gpc[sm], partition[sm]);
    const char *data = zeros<char>(64 * MIB);
    for (size_t stride : {LINE, 4 * KIB}) {
        printf("atomic latency at stride %zu:", stride);
        for (unsigned latency : atomic_latencies(data, 16384, stride, 0))
            printf(" %u", latency);
        puts("");
    }
    for (int threads : {64, 128, 256, 1024})
        for (unsigned work : {0, 3000})
            print_block_order(4096, threads, work);
    for (unsigned blocks : {100, 157, 256, 512})
        print_block_order(blocks, 256, 3000);
    print_block_order(157, 64, 3000);
    print_block_order({32, 32}, 256, 3000);
}
