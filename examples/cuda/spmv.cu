// Repeated products of a sparse matrix and a vector, with a thread per row. Usage: spmv [GRAPH]
#include "common.cuh"

constexpr int ROUNDS = 4;

__global__ void multiply(uint32_t rows, const uint32_t *offsets, const uint32_t *columns,
                         const float *values, const float *x, float *y) {
    if (THREAD >= rows)
        return;
    float sum = 0;
    for (uint32_t i = offsets[THREAD], end = offsets[THREAD + 1]; i < end; i++)
        sum += values[i] * x[columns[i]];
    y[THREAD] = sum;
}

int main(int argc, char **argv) {
    input_graph g = load_graph(argc, argv);
    float *values = filled(g.edges, 0.5f);
    float *x = filled(g.vertices, 1.0f), *y = filled(g.vertices, 0.0f);
    for (int round = 0; round < ROUNDS; round++) {
        multiply<<<blocks_for(g.vertices), BLOCK_THREADS>>>(g.vertices, g.offsets, g.neighbours,
                                                            values, x, y);
        std::swap(x, y);
    }
    printf("first element %g\n", download(x, 1)[0]);
}
