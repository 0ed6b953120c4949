// Prints the latency of each level, and the cycles that an SM spends per request under load.
#include "probe.cuh"

constexpr int SAMPLES = 512;

template <Op op> __global__ void time_lines(const char *data, int passes, unsigned *out) {
    if (sm_id() != 0)
        return;
    for (int i = 0; i < SAMPLES; i++) {
        unsigned latency = 0;
#pragma unroll 1
        for (int pass = 0; pass < passes; pass++)
            latency = timed(op, data + i * (4 * KIB + LINE));
        out[i] = latency;
    }
}
template <Op op> static void print_latency(const char *name, const char *data, int passes) {
    unsigned *out = zeros<unsigned>(SAMPLES);
    on_each_sm(time_lines<op>, 1, data, passes, out);
    auto v = download(out, SAMPLES);
    std::sort(v.begin(), v.end());
    printf("latency %s, deciles:", name);
    for (int decile = 1; decile < 10; decile++)
        printf(" %u", v[decile * SAMPLES / 10]);
    puts("");
}

// Each warp makes `depth` requests, waits for them, and goes on through its block's `bytes`.
template <Op op, int depth>
__global__ void stream(const char *data, unsigned bytes, unsigned lane_stride, int rounds,
                       unsigned *out) {
    const char *mine = data + (size_t)blockIdx.x * bytes;
    unsigned at = threadIdx.x * lane_stride, start = cycles();
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
        unsigned sum = 0;
#pragma unroll
        for (int i = 0; i < depth; i++, at += blockDim.x * lane_stride)
            sum += access(op, mine + (at & (bytes - 1)));
        await(sum);
    }
    __syncthreads();
    if (threadIdx.x == 0)
        out[blockIdx.x] = cycles() - start;
}
template <Op op, int depth>
static void print_rate(const char *level, const char *data, int sms, unsigned bytes) {
    static unsigned *out = zeros<unsigned>(MAX_SMS);
    for (int warps : {1, 8, 32}) {
        printf("%s %s, %d SMs, %d warps, depth %d; lane stride:cycles per request", op_names[op],
               level, sms, warps, depth);
        for (unsigned stride : {4, 8, 16, 32, 64, 128, 132, 160, 256}) {
            int rounds = 2048 / depth;
            for (int run = 0; run < 2; run++)
                stream<op, depth><<<sms, warps * 32>>>(data, bytes, stride, rounds, out);
            printf(" %u:%.1f", stride, download(out, 1)[0] / (double)(rounds * depth * warps));
        }
        puts("");
    }
}
template <Op op, int depth> static void print_rates(const char *data) {
    print_rate<op, depth>("l1", data, 1, 64 * KIB);
    print_rate<op, depth>("l2", data, 1, 8 * MIB);
    print_rate<op, depth>("dram", data, sm_count(), 16 * MIB);
}

int main() {
    const char *data = zeros<char>(sm_count() * 16 * MIB);
    empty_l2();
    print_latency<ld>("dram", data, 1);
    print_latency<ld>("l2", data, 1);
    print_latency<ld>("l1", data, 2);
    print_latency<atom>("atomic", data, 2);
    print_rates<ld, 1>(data);
    print_rates<ld, 8>(data);
    print_rates<st, 8>(data);
    print_rate<ld_cg, 1>("l2", data, sm_count(), 128 * KIB);
    print_rate<ld_cg, 8>("l2", data, sm_count(), 128 * KIB);
    print_rate<st, 8>("l2", data, sm_count(), 128 * KIB);
    print_rate<red, 8>("l2", data, sm_count(), 128 * KIB);
}
