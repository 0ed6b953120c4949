// Four kernels, each with a different well-known fault in how it uses memory. Usage: pitfalls
#include "common.cuh"

constexpr uint32_t SIDE = 512, COUNT = SIDE * SIDE, TILE = 32;

struct particle {
    float x, y, z, mass, velocity[3], charge;
};

// An array of structs: each load uses an eighth of what it fetches.
__global__ void weigh(const particle *particles, float *moments) {
    moments[THREAD] = particles[THREAD].x * particles[THREAD].mass;
}

// Reads along rows and writes down columns.
__global__ void transpose_directly(const float *matrix, float *transposed) {
    uint32_t row = THREAD / SIDE, column = THREAD % SIDE;
    transposed[column * SIDE + row] = matrix[row * SIDE + column];
}

// A column of the tile lies in one bank of shared memory.
__global__ void transpose_in_tiles(const float *matrix, float *transposed) {
    __shared__ float tile[TILE][TILE];
    uint32_t left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (uint32_t y = threadIdx.y; y < TILE; y += blockDim.y)
        tile[y][threadIdx.x] = matrix[(top + y) * SIDE + left + threadIdx.x];
    __syncthreads();
    for (uint32_t y = threadIdx.y; y < TILE; y += blockDim.y)
        transposed[(left + y) * SIDE + top + threadIdx.x] = tile[threadIdx.x][y];
}

// A thread per vertex: lanes idle while the longest list ends, and every lane reads its own sector.
__global__ void sum_neighbours(const uint32_t *offsets, const uint32_t *neighbours,
                               const float *moments, float *sums) {
    float sum = 0;
    for (uint32_t edge = offsets[THREAD], end = offsets[THREAD + 1]; edge < end; edge++)
        sum += moments[neighbours[edge]];
    sums[THREAD] = sum;
}

int main(int, char **argv) {
    input_graph g = load_graph(1, argv);
    particle *particles = filled(COUNT, particle{2, 0, 0, 3});
    float *moments = filled(COUNT, 0.0f), *sums = filled(g.vertices, 0.0f);
    float *matrix = filled(COUNT, 1.0f), *transposed = filled(COUNT, 0.0f);
    weigh<<<blocks_for(COUNT), BLOCK_THREADS>>>(particles, moments);
    transpose_directly<<<blocks_for(COUNT), BLOCK_THREADS>>>(matrix, transposed);
    transpose_in_tiles<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, 8)>>>(matrix, transposed);
    sum_neighbours<<<blocks_for(g.vertices), BLOCK_THREADS>>>(g.offsets, g.neighbours, moments,
                                                              sums);
    printf("first sum %g\n", download(sums, 1)[0]);
}
