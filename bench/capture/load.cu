// Work of a chosen size for timing the tracer. Usage: load regular|scattered|launches COUNT
// COUNT is in records, or in launches. Prints the seconds of work, and the bytes in use on the GPU.
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr uint32_t ELEMENTS = 1 << 26, THREADS = 256, GATHERS = 31;

extern "C" __global__ void regular(const float *a, const float *b, const float *c, float *out) {
    uint32_t i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = a[i] + b[i] * c[i];
}

// Every lane reads a random place in 256 MiB.
extern "C" __global__ void scattered(const float *table, float *out, uint32_t seed) {
    uint32_t i = blockIdx.x * THREADS + threadIdx.x, x = i + seed;
    float sum = 0;
    for (uint32_t k = 0; k < GATHERS; k++) {
        x = (x ^ x >> 15) * 2654435761U + k;
        sum += table[x / (UINT32_MAX / ELEMENTS + 1)];
    }
    out[i] = sum;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return fputs("usage: load regular|scattered|launches COUNT\n", stderr), 2;
    float *a;
    cudaMalloc(&a, 4 * sizeof(float) * ELEMENTS);
    float *b = a + ELEMENTS, *c = b + ELEMENTS, *out = c + ELEMENTS;
    auto start = std::chrono::steady_clock::now();
    for (int64_t left = atoll(argv[2]); left > 0;) {
        if (strcmp(argv[1], "regular") == 0) {
            regular<<<ELEMENTS / THREADS, THREADS>>>(a, b, c, out);
            left -= ELEMENTS / 32 * 4;
        } else if (strcmp(argv[1], "scattered") == 0) {
            scattered<<<ELEMENTS / 8 / THREADS, THREADS>>>(a, out, (uint32_t)left);
            left -= ELEMENTS / 8 / 32 * (GATHERS + 1);
        } else {
            regular<<<1, THREADS>>>(a, b, c, out);
            left--;
        }
    }
    cudaError_t status = cudaDeviceSynchronize();
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    size_t free_bytes, total_bytes;
    cudaMemGetInfo(&free_bytes, &total_bytes);
    printf("%f %zu\n", taken.count(), total_bytes - free_bytes);
    return status != cudaSuccess;
}
