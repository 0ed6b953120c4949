// Breadth-first search from the first vertex, with a launch per level. Usage: bfs [GRAPH]
#include "common.cuh"

constexpr int UNSEEN = -1;

__global__ void expand_level(uint32_t vertices, const uint32_t *offsets, const uint32_t *neighbours,
                             int *levels, int level, int *grew) {
    if (THREAD >= vertices || levels[THREAD] != level)
        return;
    for (uint32_t edge = offsets[THREAD], end = offsets[THREAD + 1]; edge < end; edge++) {
        uint32_t next = neighbours[edge];
        if (levels[next] == UNSEEN) {
            levels[next] = level + 1;
            *grew = 1;
        }
    }
}

int main(int argc, char **argv) {
    input_graph g = load_graph(argc, argv);
    int *levels = filled(g.vertices, UNSEEN), *grew = filled(1, 0), level = 0;
    check(cudaMemset(levels, 0, sizeof *levels));
    do
        expand_level<<<blocks_for(g.vertices), BLOCK_THREADS>>>(g.vertices, g.offsets, g.neighbours,
                                                                levels, level++, grew);
    while (take_flag(grew));
    printf("%d levels\n", level);
}
