// What the examples share: arrays on the device, and a graph to work on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

extern "C" {
#include "traces/graphs/graph.h"
}

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
constexpr uint32_t BLOCK_THREADS = 64;

inline uint32_t blocks_for(size_t threads) {
    return (threads + BLOCK_THREADS - 1) / BLOCK_THREADS;
}

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(2);
    }
}

template <class T> T *upload(const std::vector<T> &values) {
    T *array;
    check(cudaMalloc(&array, values.size() * sizeof(T)));
    check(cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return array;
}

template <class T> T *filled(size_t count, T value) {
    return upload(std::vector<T>(count, value));
}

template <class T> std::vector<T> download(const T *array, size_t count) {
    std::vector<T> values(count);
    check(cudaGetLastError());
    check(cudaMemcpy(values.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
}

// Reads and clears a flag that kernels set.
inline bool take_flag(int *flag) {
    bool was_set = download(flag, 1)[0];
    check(cudaMemset(flag, 0, sizeof *flag));
    return was_set;
}

// A number below `limit`, small ones far more often. The sequence is the same on every run.
inline uint32_t draw_skewed(uint32_t limit) {
    static std::mt19937 random(1);
    return limit * std::pow(random() * 0x1p-32, 1.5);
}

// Scrambles numbers, and never gives two the same result.
__host__ __device__ inline uint32_t scramble(uint32_t x) {
    x *= 2654435761U;
    return x ^ x >> 16;
}

// Undirected, in compressed sparse rows on the device.
struct input_graph {
    uint32_t vertices, edges;
    uint32_t *offsets, *neighbours;
};

// Most edges are short, and the rest favour a few hubs.
inline std::vector<graph_edge> generate_edges(uint32_t vertices) {
    std::vector<graph_edge> edges;
    for (uint32_t from = 0; from < vertices; from++) {
        for (uint32_t count = 1 + draw_skewed(6); count > 0; count--)
            edges.push_back({from, (from + 1 + draw_skewed(256)) % vertices});
        edges.push_back({from, scramble(draw_skewed(vertices)) % vertices});
    }
    return edges;
}

inline std::vector<graph_edge> read_edges(const char *path, uint32_t *vertices) {
    edge_list list = {};
    ws_error error;
    if (!edge_list_read(path, &list, &error)) {
        fprintf(stderr, "%s\n", error.message);
        exit(2);
    }
    *vertices = std::max(list.rows, list.columns);
    std::vector<graph_edge> edges(list.edges.items, list.edges.items + list.edges.count);
    free(list.edges.items);
    return edges;
}

// From the DIMACS, METIS or Matrix Market file that the command line names, or else generated.
inline input_graph load_graph(int argc, char **argv) {
    uint32_t vertices = 10240;
    std::vector<graph_edge> both_ways;
    for (graph_edge e : argc > 1 ? read_edges(argv[1], &vertices) : generate_edges(vertices))
        if (e.from != e.to)
            both_ways.insert(both_ways.end(), {e, {e.to, e.from}});
    edge_list list = {vertices, vertices, {both_ways.data(), both_ways.size(), 0}};
    graph g = graph_from_edges(&list, OUTGOING);
    uint32_t edges = g.offsets[vertices];
    input_graph loaded = {vertices, edges,
                          upload(std::vector<uint32_t>(g.offsets, g.offsets + vertices + 1)),
                          upload(std::vector<uint32_t>(g.neighbours, g.neighbours + edges))};
    graph_free(&g);
    return loaded;
}
