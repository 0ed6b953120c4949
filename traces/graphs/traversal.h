// What graph generators share: the graph's arrays, and a thread per vertex that walks its edges.
#pragma once

#include "traces/generation.h"
#include "traces/graphs/graph.h"

// A graph generator's first parameters. They shape the graph when no file is given.
// clang-format off
#define GRAPH_PARAMETERS                                                                           \
    {"vertices", "64K", "to generate", WS_WHOLE_NUMBER, 1, .most = GRAPH_MAX_VERTICES},            \
    {"degree", "16", "edges drawn per vertex", WS_WHOLE_NUMBER, 1, .most = 1 << 16},               \
    {"skew", "76", "50 is uniform, 76 close to Graph500", WS_WHOLE_NUMBER, 50, .most = 99}
// clang-format on

typedef struct {
    graph host;
    uint64_t offsets, neighbours;
} device_graph;

bool device_graph_load(generation *g, edge_direction direction, device_graph *loaded,
                       ws_error *error);

// A traversing kernel's first sites.
enum { LOAD_START, LOAD_END, LOAD_NEIGHBOUR, TRAVERSAL_SITES };

typedef struct {
    const warp_step *step;
    const device_graph *graph;
    uint32_t mask, turn; // the lanes that still have edges; how many each has passed
    uint64_t edge[WS_LANES], neighbour[WS_LANES];
} traversal;

// Loads the bounds of the warp's rows.
traversal traversal_start(const warp_step *step, const device_graph *g);
// Loads each lane's next neighbour. False when no lane has one.
bool traversal_next(traversal *t);
