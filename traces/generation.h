// Synthetic traces. A generator is one file in traces/generators/ that ends with
// REGISTER(generators, its_description). It declares arrays, then says what one warp does with 32
// work items; grids, grid-stride loops and threads are handled here.
#pragma once

#include "base/registry.h"
#include "traces/record.h"

enum { ELEMENT_BYTES = 4, GENERATOR_MAX_KERNELS = 2 };
#define GENERATOR_MAX_ITEMS (UINT64_C(1) << 36)

// One warp at work on the items from `first` on, one to each lane of `mask`.
typedef struct {
    ws_stream *stream;
    ws_warp warp;
    uint64_t first;
    uint32_t mask;
    uint64_t seed; // differs from launch to launch
} warp_step;

typedef struct {
    ws_kind kind;
    uint32_t line; // in the generator's source; 0 ends the list
} generated_site;

typedef struct {
    const char *name;
    void (*step)(const warp_step *step, const void *problem);
    generated_site sites[8];
} generated_kernel;

typedef struct generation generation;

typedef struct {
    ws_description description; // its parameters are whole numbers
    const char *source;         // the CUDA that it stands for, which results by line show
    bool reads_graph;
    bool (*generate)(generation *g, ws_error *error);
} generator;

struct generation {
    const generator *generator;
    uint64_t values[WS_MAX_PARAMETERS]; // of the generator's parameters
    const char *graph_path;             // NULL for a generated graph
    uint64_t seed, iterations;
    uint64_t block_threads;
    uint64_t blocks; // 0 for a thread per item

    ws_writer *writer;
    uint64_t allocated_bytes, launches;
    const generated_kernel *kernels[GENERATOR_MAX_KERNELS];
};

// Both return the address of a new array. An input is copied from the host, so it may be in L2.
uint64_t generate_input(generation *g, const char *name, uint64_t elements);
uint64_t generate_output(generation *g, const char *name, uint64_t elements);

bool generate_launch(generation *g, const generated_kernel *kernel, uint64_t items,
                     const void *problem, ws_error *error);
// The same launch, once per iteration.
bool generate_iterations(generation *g, const generated_kernel *kernel, uint64_t items,
                         const void *problem, ws_error *error);

// Lane i accesses array[first + i * stride].
void emit_strided(const warp_step *step, uint32_t site, uint32_t mask, uint64_t array,
                  uint64_t first, uint64_t stride);
// Lane i accesses array[elements[i]].
void emit_indexed(const warp_step *step, uint32_t site, uint32_t mask, uint64_t array,
                  const uint64_t elements[WS_LANES]);

static inline uint32_t first_lanes(uint64_t count) {
    return count < WS_LANES ? (1U << count) - 1 : UINT32_MAX;
}

// Each lane accesses the element of its own item.
static inline void emit_own(const warp_step *step, uint32_t site, uint64_t array) {
    emit_strided(step, site, step->mask, array, step->first, 1);
}

// The nth number of SplitMix64 (Steele, Lea and Flood, 2014), so that any thread can draw any.
static inline uint64_t random_at(uint64_t seed, uint64_t n) {
    uint64_t x = seed + (n + 1) * 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline uint64_t random_below(uint64_t random, uint64_t limit) {
    return (uint64_t)(((unsigned __int128)random * limit) >> 64);
}

// A permutation of the numbers below `count`, at most 2^30, that keeps popular items apart.
static inline uint64_t scatter(uint64_t rank, uint64_t count) {
    const uint64_t prime = 2654435761;
    return rank * prime % count;
}
