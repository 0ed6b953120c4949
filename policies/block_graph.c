#include "policies/block_graph.h"

block_graph block_graph_mirror(const block_graph *half) {
    block_graph g = {half->vertices, NEW(size_t, (size_t)half->vertices + 2),
                     NEW(block_edge, 2 * edge_count(half))};
    // A vertex's degree is counted two places on, and its next free place is kept one place on.
    size_t *next = g.first + 1;
    for (uint32_t v = 0; v < g.vertices; v++) {
        FOR_EACH_EDGE (edge, half, v) {
            next[v + 1]++;
            next[edge->other + 1]++;
        }
    }
    for (uint32_t v = 0; v < g.vertices; v++)
        next[v + 1] += next[v];
    for (uint32_t v = 0; v < g.vertices; v++) {
        FOR_EACH_EDGE (edge, half, v) {
            g.edges[next[v]++] = *edge;
            g.edges[next[edge->other]++] = (block_edge){v, edge->weight};
        }
    }
    return g;
}

block_graph block_graph_among(const block_graph *g, const uint32_t *members, uint32_t count,
                              uint32_t *scratch) {
    size_t most = 0, kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        scratch[members[i]] = i + 1;
        most += g->first[members[i] + 1] - g->first[members[i]];
    }
    block_graph part = {count, NEW(size_t, (size_t)count + 1), NEW(block_edge, most)};
    for (uint32_t i = 0; i < count; i++) {
        FOR_EACH_EDGE (edge, g, members[i])
            if (scratch[edge->other])
                part.edges[kept++] = (block_edge){scratch[edge->other] - 1, edge->weight};
        part.first[i + 1] = kept;
    }
    for (uint32_t i = 0; i < count; i++)
        scratch[members[i]] = 0;
    return part;
}

void block_graph_free(block_graph *g) {
    free(g->first);
    free(g->edges);
    *g = (block_graph){0};
}
