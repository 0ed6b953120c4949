// The block locality graph of each selected launch, or between the blocks of two.
#pragma once

#include "analyzer/replay/replay.h"
#include "analyzer/sharing/weigh.h"

typedef enum { UNIT_LINE, UNIT_SECTOR, UNIT_WORD, GRAPH_UNITS } graph_unit;
extern const char *const graph_unit_names[GRAPH_UNITS];

// One graph, as the tables and exports see it.
typedef struct {
    const trace *trace;
    size_t launches[2]; // the same twice, unless `sharing.between`
    graph_unit unit;
    sharing sharing;
    weighed_graph weighed;
    const uint32_t *sms; // by vertex; WS_UNKNOWN_SM for a block that never reached a cache
} launch_graph;

typedef bool graph_writer(const launch_graph *g, FILE *out, ws_error *error);
graph_writer graph_write_dot, graph_write_metis;

// All zeros suits a report.
typedef struct {
    graph_unit unit;
    bool with_stores;
    bool between;         // exactly two launches are selected
    uint32_t max_sharers; // 0 to have it chosen
    bool all_edges;       // or else only each graph's heaviest few hundred
    bool edges_alone;     // saves a replay: no SMs are found, and the other tables stay empty
    graph_writer *write;  // may be NULL
    FILE *out;
} graph_request;

// Adds the tables `edges`, `graph`, `graph_blocks` and `graph_matrix`.
bool graph_analyze(const replay_setup *setup, const graph_request *request, results *r,
                   ws_error *error);

// ---- tables.c ----

typedef struct {
    table *edges, *summary, *heaviest, *blocks, *matrix;
} graph_tables;

graph_tables graph_add_tables(results *r, const graph_request *request);
void graph_put(const graph_tables *tables, const launch_graph *g, const graph_request *request);

static inline size_t launch_of_vertex(const launch_graph *g, uint32_t vertex) {
    return g->launches[vertex >= g->sharing.early_vertices];
}
