// A maximal independent set by Luby's method: a vertex joins when it outranks all of its undecided
// neighbours, which then drop out. Usage: mis [GRAPH]
#include "common.cuh"

enum state { UNDECIDED, MEMBER, EXCLUDED };

__global__ void find_winners(uint32_t vertices, const uint32_t *offsets, const uint32_t *neighbours,
                             const state *states, const uint32_t *priorities, int *winners) {
    if (THREAD >= vertices || states[THREAD] != UNDECIDED)
        return;
    uint32_t highest = 0;
    for (uint32_t edge = offsets[THREAD], end = offsets[THREAD + 1]; edge < end; edge++) {
        uint32_t other = neighbours[edge];
        if (states[other] == UNDECIDED)
            highest = max(highest, priorities[other]);
    }
    winners[THREAD] = priorities[THREAD] >= highest;
}

__global__ void admit_winners(uint32_t vertices, const uint32_t *offsets,
                              const uint32_t *neighbours, int *winners, state *states, int *grew) {
    if (THREAD >= vertices || !winners[THREAD])
        return;
    winners[THREAD] = 0;
    states[THREAD] = MEMBER;
    *grew = 1;
    for (uint32_t edge = offsets[THREAD], end = offsets[THREAD + 1]; edge < end; edge++)
        states[neighbours[edge]] = EXCLUDED;
}

int main(int argc, char **argv) {
    input_graph g = load_graph(argc, argv);
    std::vector<uint32_t> distinct(g.vertices);
    for (uint32_t v = 0; v < g.vertices; v++)
        distinct[v] = scramble(v);
    uint32_t *priorities = upload(distinct);
    state *states = filled(g.vertices, UNDECIDED);
    int *winners = filled(g.vertices, 0), *grew = filled(1, 0);
    do {
        find_winners<<<blocks_for(g.vertices), BLOCK_THREADS>>>(g.vertices, g.offsets, g.neighbours,
                                                                states, priorities, winners);
        admit_winners<<<blocks_for(g.vertices), BLOCK_THREADS>>>(
            g.vertices, g.offsets, g.neighbours, winners, states, grew);
    } while (take_flag(grew));
    std::vector<state> result = download(states, g.vertices);
    printf("%td members\n", std::count(result.begin(), result.end(), MEMBER));
}
