// Shortest paths from the first vertex: Bellman-Ford over the vertices that have just improved.
// Edges get weights from 1 to 8 by their ends. Usage: sssp [GRAPH]
#include "common.cuh"

constexpr uint32_t UNREACHED = UINT32_MAX;

__global__ void weigh_edges(uint32_t vertices, const uint32_t *offsets, const uint32_t *neighbours,
                            uint32_t *weights) {
    if (THREAD >= vertices)
        return;
    for (uint32_t edge = offsets[THREAD], end = offsets[THREAD + 1]; edge < end; edge++)
        weights[edge] = 1 + (THREAD + neighbours[edge]) % 8;
}

__global__ void relax(uint32_t vertices, const uint32_t *offsets, const uint32_t *neighbours,
                      const uint32_t *weights, uint32_t *distances, int *active, int *next_active,
                      int *improved) {
    if (THREAD >= vertices || !active[THREAD])
        return;
    active[THREAD] = 0;
    uint32_t own = distances[THREAD];
    for (uint32_t edge = offsets[THREAD], end = offsets[THREAD + 1]; edge < end; edge++) {
        uint32_t next = neighbours[edge], distance = own + weights[edge];
        if (distance < distances[next] && distance < atomicMin(&distances[next], distance))
            next_active[next] = *improved = 1;
    }
}

int main(int argc, char **argv) {
    input_graph g = load_graph(argc, argv);
    uint32_t *weights = filled(g.edges, 0U), *distances = filled(g.vertices, UNREACHED);
    int *active = filled(g.vertices, 0), *next_active = filled(g.vertices, 0);
    int *improved = filled(1, 0);
    check(cudaMemset(distances, 0, sizeof *distances));
    check(cudaMemset(active, 1, sizeof *active));
    weigh_edges<<<blocks_for(g.vertices), BLOCK_THREADS>>>(g.vertices, g.offsets, g.neighbours,
                                                           weights);
    do {
        relax<<<blocks_for(g.vertices), BLOCK_THREADS>>>(
            g.vertices, g.offsets, g.neighbours, weights, distances, active, next_active, improved);
        std::swap(active, next_active);
    } while (take_flag(improved));
    uint32_t farthest = 0;
    for (uint32_t distance : download(distances, g.vertices))
        farthest = std::max(farthest, distance == UNREACHED ? 0 : distance);
    printf("farthest distance %u\n", farthest);
}
