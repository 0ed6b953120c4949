// Graph colouring: all vertices take the lowest colour that is free around them, and of two
// neighbours that took the same one, the lesser tries again. Usage: colouring [GRAPH]
#include "common.cuh"

constexpr int NONE = -1, WINDOW = 64;

__global__ void choose_colours(uint32_t vertices, const uint32_t *offsets,
                               const uint32_t *neighbours, const int *colours, int *choices) {
    if (THREAD >= vertices || colours[THREAD] != NONE)
        return;
    for (int first = 0;; first += WINDOW) {
        uint64_t taken = 0;
        for (uint32_t edge = offsets[THREAD], end = offsets[THREAD + 1]; edge < end; edge++) {
            uint32_t bit = colours[neighbours[edge]] - first;
            taken |= bit < WINDOW ? 1ULL << bit : 0;
        }
        if (~taken) {
            choices[THREAD] = first + __ffsll(~taken) - 1;
            return;
        }
    }
}

__global__ void settle_conflicts(uint32_t vertices, const uint32_t *offsets,
                                 const uint32_t *neighbours, const int *choices, int *colours,
                                 int *unfinished) {
    if (THREAD >= vertices || colours[THREAD] != NONE)
        return;
    int choice = choices[THREAD];
    for (uint32_t edge = offsets[THREAD], end = offsets[THREAD + 1]; edge < end; edge++) {
        uint32_t other = neighbours[edge];
        if (scramble(other) > scramble(THREAD) && choices[other] == choice) {
            *unfinished = 1;
            return;
        }
    }
    colours[THREAD] = choice;
}

int main(int argc, char **argv) {
    input_graph g = load_graph(argc, argv);
    int *colours = filled(g.vertices, NONE), *choices = filled(g.vertices, NONE);
    int *unfinished = filled(1, 0);
    do {
        choose_colours<<<blocks_for(g.vertices), BLOCK_THREADS>>>(g.vertices, g.offsets,
                                                                  g.neighbours, colours, choices);
        settle_conflicts<<<blocks_for(g.vertices), BLOCK_THREADS>>>(
            g.vertices, g.offsets, g.neighbours, choices, colours, unfinished);
    } while (take_flag(unfinished));
    std::vector<int> result = download(colours, g.vertices);
    printf("%d colours\n", *std::max_element(result.begin(), result.end()) + 1);
}
