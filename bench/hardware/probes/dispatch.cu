// Sums up where and when the blocks of a copying kernel start, once the GPU is full.
#include "chip.cuh"

constexpr int LAUNCHES = 3, MOST_BLOCKS = 8192;

struct Start {
    unsigned sm, nanoseconds, first_warp, last_warp;
};
struct Shape {
    int blocks, threads, loads;
};

__global__ void copy(const unsigned *in, unsigned *out, int loads, Start *starts) {
    unsigned cycle = cycles(), time = (unsigned)nanoseconds(), sum = 0;
    size_t thread = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (int load = 0; load < loads; load++)
        sum += in[thread + load * gridDim.x * blockDim.x + sum];
    out[thread] = sum;
    Start *start = &starts[blockIdx.x];
    if (threadIdx.x == 0)
        start->sm = sm_id(), start->nanoseconds = time, start->first_warp = cycle;
    if (threadIdx.x == blockDim.x - 1)
        start->last_warp = cycle;
}

// A fill would be the program's first launch.
template <class T> static T *copied_zeros(size_t count) {
    T *p;
    cudaMalloc(&p, count * sizeof(T));
    cudaMemcpy(p, std::vector<T>(count).data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return p;
}

static std::vector<Start> launch(Shape shape) {
    static unsigned *in = copied_zeros<unsigned>(16 * MIB), *out = copied_zeros<unsigned>(2 * MIB);
    static Start *starts = copied_zeros<Start>(MOST_BLOCKS);
    copy<<<shape.blocks, shape.threads>>>(in, out, shape.loads, starts);
    return download(starts, shape.blocks);
}

template <class Test> static double share_where(int first, int end, Test test) {
    int count = 0;
    for (int block = first; block < end; block++)
        count += test(block);
    return (double)count / (end - first);
}

int main() {
    const Shape shapes[] = {{1056, 256, 4}, {512, 256, 4},   {8192, 128, 1}, {8192, 256, 1},
                            {4096, 512, 1}, {2048, 1024, 1}, {8192, 128, 4}, {4096, 256, 8}};
    // Before the chip is mapped, since a program's very first launch is dealt differently.
    std::vector<std::vector<Start>> runs;
    for (Shape shape : shapes)
        for (int i = 0; i < LAUNCHES; i++)
            runs.push_back(launch(shape));
    auto gpc = gpc_of_sms(), partition = partition_of_sms();
    puts("blocks threads loads launch same_gpc_as_last_block same_partition_as_last_launch "
         "ns_per_block cycles_to_last_warp");
    for (size_t i = 0; i < runs.size(); i++) {
        auto [blocks, threads, loads] = shapes[i / LAUNCHES];
        const auto &run = runs[i], &before = runs[i % LAUNCHES ? i - 1 : i];
        int half = blocks / 2;
        std::vector<int> skews;
        for (int block = half; block < blocks; block++)
            skews.push_back((int)(run[block].last_warp - run[block].first_warp));
        std::sort(skews.begin(), skews.end());
        printf(
            "%d %d %d %zu %.2f %.2f %.2f %d\n", blocks, threads, loads, i % LAUNCHES + 1,
            share_where(half, blocks, [&](int b) { return gpc[run[b].sm] == gpc[run[b - 1].sm]; }),
            share_where(0, blocks,
                        [&](int b) { return partition[run[b].sm] == partition[before[b].sm]; }),
            (int)(run.back().nanoseconds - run[half].nanoseconds) / (double)half, skews[half / 2]);
    }
}
