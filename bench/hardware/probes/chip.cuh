// Finds each SM's GPC and L2 partition. Both differ from one chip to the next.
#pragma once
#include "probe.cuh"

// Atomics run in the partition that a line calls home, so their latency tells near from far.
static __global__ void time_atomics(const char *data, int count, size_t stride, unsigned sm,
                                    unsigned *out) {
    if (sm_id() != sm)
        return;
    for (int i = 0; i < count; i++) {
        unsigned best = ~0u;
        for (int repeat = 0; repeat < 3; repeat++)
            best = min(best, timed(atom, data + i * stride));
        out[i] = best;
    }
}
inline std::vector<unsigned> atomic_latencies(const char *data, int count, size_t stride,
                                              unsigned sm) {
    static unsigned *out = zeros<unsigned>(1 << 16);
    on_each_sm(time_atomics, 1, data, count, stride, sm, out);
    return download(out, count);
}

// Partition 0 is that of SM 0: its SMs find the same lines slow.
inline std::vector<int> partition_of_sms() {
    const int count = 64;
    const size_t stride = 4 * KIB + LINE;
    const char *data = zeros<char>(count * stride);
    auto first = atomic_latencies(data, count, stride, 0);
    double mean = std::accumulate(first.begin(), first.end(), 0.0) / count;
    std::vector<int> partition;
    for (int sm = 0; sm < sm_count(); sm++) {
        auto mine = atomic_latencies(data, count, stride, sm);
        double covariance = 0;
        for (int i = 0; i < count; i++)
            covariance += (first[i] - mean) * mine[i];
        partition.push_back(covariance < 0);
    }
    return partition;
}

static __global__ void note_sm(unsigned *sms) {
    sms[blockIdx.x] = sm_id();
    wait_cycles(2000 + scramble(blockIdx.x) % 8000);
}

// The blocks of a cluster share a GPC. A GPC is named by its lowest SM.
inline std::vector<int> gpc_of_sms() {
    const unsigned blocks = 12288;
    unsigned *out = zeros<unsigned>(blocks);
    std::vector<int> gpc(sm_count());
    std::iota(gpc.begin(), gpc.end(), 0);
    for (unsigned size : {2, 3, 4, 8}) {
        cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
        cluster.val.clusterDim = {size, 1, 1};
        cudaLaunchConfig_t config = {blocks, 1024, 0, 0, &cluster, 1};
        cudaLaunchKernelEx(&config, note_sm, out);
        auto sms = download(out, blocks);
        for (unsigned b = 0; b < blocks; b++) {
            int one = gpc[sms[b]], other = gpc[sms[b - b % size]];
            std::replace(gpc.begin(), gpc.end(), +std::max(one, other), +std::min(one, other));
        }
    }
    return gpc;
}

// The SMs that take part in a launch, each with its rank among them.
struct Team {
    int size;
    short rank[MAX_SMS];
    explicit Team(const std::vector<int> &sms) : size((int)sms.size()) {
        std::fill_n(rank, MAX_SMS, -1);
        for (int i = 0; i < size; i++)
            rank[sms[i]] = (short)i;
    }
};
template <class Test> std::vector<int> sms_where(Test test) {
    std::vector<int> sms;
    for (int sm = 0; sm < sm_count(); sm++)
        if (test(sm))
            sms.push_back(sm);
    return sms;
}
