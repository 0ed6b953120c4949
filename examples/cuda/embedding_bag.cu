// EmbeddingBag, forwards and backwards: each vertex's bag is the rows of its neighbours, and a warp
// sums one bag. Usage: embedding_bag [GRAPH]
#include "common.cuh"

constexpr uint32_t WIDTH = 32, BATCHES = 2;

__global__ void sum_bags(uint32_t bags, const uint32_t *offsets, const uint32_t *indices,
                         const float *table, float *sums) {
    uint32_t bag = THREAD / WIDTH, column = THREAD % WIDTH;
    if (bag >= bags)
        return;
    float sum = 0;
    for (uint32_t i = offsets[bag], end = offsets[bag + 1]; i < end; i++)
        sum += table[(size_t)indices[i] * WIDTH + column];
    sums[THREAD] = sum;
}

__global__ void spread_gradients(uint32_t bags, const uint32_t *offsets, const uint32_t *indices,
                                 const float *sums, float *gradients) {
    uint32_t bag = THREAD / WIDTH, column = THREAD % WIDTH;
    if (bag >= bags)
        return;
    float gradient = sums[THREAD];
    for (uint32_t i = offsets[bag], end = offsets[bag + 1]; i < end; i++)
        atomicAdd(&gradients[(size_t)indices[i] * WIDTH + column], gradient);
}

int main(int argc, char **argv) {
    input_graph g = load_graph(argc, argv);
    uint32_t bags = std::min(g.vertices / BATCHES, 2048U);
    size_t elements = (size_t)g.vertices * WIDTH;
    float *table = filled(elements, 1.0f), *gradients = filled(elements, 0.0f);
    float *sums = filled(bags * WIDTH, 0.0f);
    for (uint32_t batch = 0; batch < BATCHES; batch++) {
        const uint32_t *offsets = g.offsets + batch * bags;
        sum_bags<<<blocks_for(bags * WIDTH), BLOCK_THREADS>>>(bags, offsets, g.neighbours, table,
                                                              sums);
        spread_gradients<<<blocks_for(bags * WIDTH), BLOCK_THREADS>>>(bags, offsets, g.neighbours,
                                                                      sums, gradients);
    }
    printf("first gradient %g\n", download(gradients, 1)[0]);
}
