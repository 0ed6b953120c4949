// The structure of a graph or sparse matrix: weights change no address, so they are dropped.
#pragma once

#include "base/memory.h"

enum { GRAPH_MAX_VERTICES = 1 << 30 };
#define GRAPH_MAX_EDGES UINT32_MAX

typedef struct {
    uint32_t from, to; // from 0
} graph_edge;

typedef struct {
    uint32_t rows, columns; // the limits of `from` and `to`
    VECTOR(graph_edge) edges;
} edge_list;

// Compressed sparse rows. A row's neighbours ascend, and none is repeated.
typedef struct {
    uint32_t rows, columns;
    uint32_t *offsets, *neighbours;
} graph;

typedef enum { OUTGOING, INCOMING } edge_direction;

// Reads DIMACS, METIS or Matrix Market, told apart by content. Free list->edges.items either way.
bool edge_list_read(const char *path, edge_list *list, ws_error *error);

graph graph_from_edges(const edge_list *list, edge_direction direction);
void graph_free(graph *g);
