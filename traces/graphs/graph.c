#include "traces/graphs/graph.h"

static int by_value(const void *a, const void *b) {
    return ORDER_OF(*(const uint32_t *)a, *(const uint32_t *)b);
}

static graph_edge directed(graph_edge edge, edge_direction direction) {
    return direction == OUTGOING ? edge : (graph_edge){edge.to, edge.from};
}

static void sort_rows(graph *g) {
#pragma omp parallel for schedule(dynamic, 1024)
    for (uint32_t row = 0; row < g->rows; row++)
        qsort(g->neighbours + g->offsets[row], g->offsets[row + 1] - g->offsets[row],
              sizeof(uint32_t), by_value);
}

static void drop_repeats(graph *g) {
    uint32_t kept = 0;
    for (uint32_t row = 0; row < g->rows; row++) {
        uint32_t start = g->offsets[row];
        g->offsets[row] = kept;
        for (uint32_t e = start; e < g->offsets[row + 1]; e++)
            if (e == start || g->neighbours[e] != g->neighbours[kept - 1])
                g->neighbours[kept++] = g->neighbours[e];
    }
    g->offsets[g->rows] = kept;
}

graph graph_from_edges(const edge_list *list, edge_direction direction) {
    graph_edge shape = directed((graph_edge){list->rows, list->columns}, direction);
    graph g = {shape.from, shape.to, NEW(uint32_t, shape.from + 1),
               NEW(uint32_t, list->edges.count + 1)};
    for (size_t e = 0; e < list->edges.count; e++)
        g.offsets[directed(list->edges.items[e], direction).from]++;
    for (uint32_t row = 0; row < g.rows; row++)
        g.offsets[row + 1] += g.offsets[row];
    // Each row fills from its end, which leaves its offset at its start.
    for (size_t e = list->edges.count; e-- > 0;) {
        graph_edge edge = directed(list->edges.items[e], direction);
        g.neighbours[--g.offsets[edge.from]] = edge.to;
    }
    sort_rows(&g);
    drop_repeats(&g);
    return g;
}

void graph_free(graph *g) {
    free(g->offsets);
    free(g->neighbours);
}
