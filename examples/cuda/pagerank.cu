// PageRank: each vertex pushes its rank along its edges with atomics. Usage: pagerank [GRAPH]
#include "common.cuh"

constexpr int ROUNDS = 3;
constexpr float DAMPING = 0.85f;

__global__ void push_ranks(uint32_t vertices, const uint32_t *offsets, const uint32_t *neighbours,
                           const float *ranks, float *received) {
    if (THREAD >= vertices)
        return;
    uint32_t start = offsets[THREAD], end = offsets[THREAD + 1];
    float share = ranks[THREAD] / (end - start);
    for (uint32_t edge = start; edge < end; edge++)
        atomicAdd(&received[neighbours[edge]], share);
}

__global__ void update_ranks(uint32_t vertices, float *received, float *ranks) {
    if (THREAD >= vertices)
        return;
    ranks[THREAD] = (1 - DAMPING) / vertices + DAMPING * received[THREAD];
    received[THREAD] = 0;
}

int main(int argc, char **argv) {
    input_graph g = load_graph(argc, argv);
    float *ranks = filled(g.vertices, 1.0f / g.vertices), *received = filled(g.vertices, 0.0f);
    for (int round = 0; round < ROUNDS; round++) {
        push_ranks<<<blocks_for(g.vertices), BLOCK_THREADS>>>(g.vertices, g.offsets, g.neighbours,
                                                              ranks, received);
        update_ranks<<<blocks_for(g.vertices), BLOCK_THREADS>>>(g.vertices, received, ranks);
    }
    std::vector<float> result = download(ranks, g.vertices);
    printf("highest rank %.3g\n", *std::max_element(result.begin(), result.end()));
}
