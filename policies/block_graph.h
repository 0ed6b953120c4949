// Which blocks use the same data: a vertex for each, by ordinal, and edges weighed by how much.
#pragma once

#include "base/memory.h"

typedef struct {
    uint32_t other, weight;
} block_edge;

// A vertex's edges are those from first[vertex] to first[vertex + 1].
typedef struct {
    uint32_t vertices;
    size_t *first;
    block_edge *edges;
} block_graph;

#define FOR_EACH_EDGE(edge, graph, vertex)                                                         \
    for (const block_edge *(edge) = (graph)->edges + (graph)->first[vertex];                       \
         (edge) < (graph)->edges + (graph)->first[(vertex) + 1]; (edge)++)

static inline size_t edge_count(const block_graph *g) {
    return g->first[g->vertices];
}

// From a graph that lists each edge at its lower vertex, one that lists it at both.
block_graph block_graph_mirror(const block_graph *half);
// The graph among some vertices, numbered by their places in `members`. `scratch` has a zero for
// each vertex of `g`, and is left so.
block_graph block_graph_among(const block_graph *g, const uint32_t *members, uint32_t count,
                              uint32_t *scratch);
void block_graph_free(block_graph *g);
