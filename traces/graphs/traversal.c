#include "traces/graphs/traversal.h"

enum { VERTICES, DEGREE, SKEW };

// R-MAT (Chakrabarti, Zhan and Faloutsos, 2004) with both ends drawn apart: each bit of a vertex's
// rank is 0 with a chance of `skew` percent.
static uint32_t draw_vertex(uint64_t seed, uint64_t vertices, uint64_t skew) {
    const uint64_t threshold = skew * 256 / 100;
    for (uint64_t draw = 0;;) {
        uint64_t rank = 0, random = 0;
        for (uint64_t bit = 0; (UINT64_C(1) << bit) < vertices; bit++) {
            random = bit % 8 ? random >> 8 : random_at(seed, draw++);
            rank |= (uint64_t)((random & 0xff) >= threshold) << bit;
        }
        if (rank < vertices)
            return (uint32_t)scatter(rank, vertices);
    }
}

static bool draw_edges(const generation *g, edge_list *list, ws_error *error) {
    uint64_t vertices = g->values[VERTICES], count = vertices * g->values[DEGREE];
    if (count > GRAPH_MAX_EDGES)
        return FAIL(error, "vertices times degree is over the limit of %u edges", GRAPH_MAX_EDGES);
    list->rows = list->columns = (uint32_t)vertices;
    VECTOR_RESERVE(list->edges, count);
    list->edges.count = count;
#pragma omp parallel for
    for (uint64_t e = 0; e < count; e++)
        list->edges.items[e] =
            (graph_edge){draw_vertex(random_at(g->seed, 2 * e), vertices, g->values[SKEW]),
                         draw_vertex(random_at(g->seed, 2 * e + 1), vertices, g->values[SKEW])};
    return true;
}

bool device_graph_load(generation *g, edge_direction direction, device_graph *loaded,
                       ws_error *error) {
    edge_list list = {0};
    bool found =
        g->graph_path ? edge_list_read(g->graph_path, &list, error) : draw_edges(g, &list, error);
    if (found) {
        graph host = graph_from_edges(&list, direction);
        loaded->host = host;
        loaded->offsets = generate_input(g, "offsets", host.rows + 1);
        loaded->neighbours = generate_input(g, "neighbours", host.offsets[host.rows]);
    }
    free(list.edges.items);
    return found;
}

traversal traversal_start(const warp_step *step, const device_graph *g) {
    emit_own(step, LOAD_START, g->offsets);
    emit_own(step, LOAD_END, g->offsets + ELEMENT_BYTES);
    return (traversal){.step = step, .graph = g, .mask = step->mask};
}

bool traversal_next(traversal *t) {
    const uint32_t *offsets = t->graph->host.offsets + t->step->first;
    FOR_EACH_BIT (lane, t->mask) {
        t->edge[lane] = offsets[lane] + t->turn;
        if (t->edge[lane] < offsets[lane + 1])
            t->neighbour[lane] = t->graph->host.neighbours[t->edge[lane]];
        else
            t->mask &= ~(1U << lane);
    }
    t->turn++;
    emit_indexed(t->step, LOAD_NEIGHBOUR, t->mask, t->graph->neighbours, t->edge);
    return t->mask != 0;
}
