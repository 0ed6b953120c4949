#include "analyzer/counts/tally_table.h"
#include "analyzer/graph/graph.h"
#include "base/demangle.h"

enum { MATRIX_SIDE = 128, KEPT_EDGES = 300, SHOWN_EDGES = 10, TEXT_ROWS = 1000 };

static table *add_table(results *r, const char *name, const char *title, unsigned flags,
                        const column *columns, size_t count) {
    table *t = results_add_table(r, name, title);
    t->flags = flags;
    table_add_column(t, key_columns[LAUNCH_KEY]);
    table_add_columns(t, columns, count);
    return t;
}

static table *add_summary(results *r, const char *unit, bool between) {
    char *shared = text_format("shared %s", unit);
    const column columns[] = {
        key_columns[KERNEL_KEY],
        {"launch_b", "later launch", "", "In a graph between two launches, the later", COLUMN_COUNT,
         COLUMN_ID | (between ? 0 : COLUMN_DATA_ONLY)},
        {"blocks", NULL, "blocks", "The blocks that have records", COLUMN_COUNT, 0},
        {"used", unit, unit, "How much the blocks use in all", COLUMN_COUNT, 0},
        {"shared", shared, unit, "How much of that a pair of them uses", COLUMN_COUNT, 0},
        {"edges", NULL, "", "The pairs of blocks with data in common", COLUMN_COUNT, 0},
        {"weight", "total weight", unit, "The sum of the edges' weights", COLUMN_COUNT, 0},
        {"same_sm", "within an SM", "",
         "The share of that weight whose blocks the schedule puts on one SM", COLUMN_RATIO, 0},
        {"max_sharers", "cap", "blocks", "Data that more blocks than this use is in no weight",
         COLUMN_COUNT, COLUMN_OPTIONAL},
        {"capped", NULL, unit, "How much data the cap leaves out", COLUMN_COUNT, COLUMN_OPTIONAL},
    };
    table *t = add_table(r, "graph", "Block locality", 0, columns, COUNT_OF(columns));
    t->text_rows = TEXT_ROWS;
    free(shared);
    return t;
}

graph_tables graph_add_tables(results *r, const graph_request *request) {
    char *unit = text_format("%ss", graph_unit_names[request->unit]);
    const column edge[] = {
        {"a", "block a", "", "A block's linear number, x fastest", COLUMN_COUNT, COLUMN_ID},
        {"b", "block b", "", "A higher block's, or one of the later launch", COLUMN_COUNT,
         COLUMN_ID},
        {"weight", NULL, unit, "The distinct data that both use", COLUMN_COUNT, 0},
        {"launch_b", "later launch", "", "The launch of block b", COLUMN_COUNT, COLUMN_ID},
    };
    const column block[] = {
        key_columns[BLOCK_KEY],
        {"sm", "SM", "", "Where the schedule puts it", COLUMN_COUNT, COLUMN_ID},
    };
    const column bin[] = {
        {"a", NULL, "", "The first block of a bin", COLUMN_COUNT, COLUMN_ID},
        {"b", NULL, "", "The first block of the same bin, or a later one", COLUMN_COUNT, COLUMN_ID},
        {"weight", NULL, unit, "The sum of the weights between the two bins", COLUMN_COUNT, 0},
        {"bin_blocks", NULL, "blocks", "The blocks in a bin", COLUMN_COUNT, 0},
    };
    bool between = request->between;
    size_t edge_columns = COUNT_OF(edge) - !between;
    graph_tables t = {0};
    t.edges = add_table(r, between ? "edges_between" : "edges",
                        request->all_edges ? "Edges" : "The heaviest edges", TABLE_DATA_ONLY, edge,
                        edge_columns);
    t.summary = add_summary(r, unit, between);
    t.heaviest =
        add_table(r, "heaviest", "The heaviest edges", TABLE_TEXT_ONLY, edge, edge_columns);
    t.blocks = add_table(r, "graph_blocks", "Blocks", TABLE_DATA_ONLY, block, COUNT_OF(block));
    if (!between)
        t.matrix = add_table(r, "graph_matrix", "Edges, summed over bins of blocks",
                             TABLE_DATA_ONLY, bin, COUNT_OF(bin));
    free(unit);
    return t;
}

typedef struct {
    uint32_t a;
    block_edge edge;
} placed_edge;

static void put_edge(table *t, const launch_graph *g, placed_edge e) {
    const uint64_t *blocks = g->sharing.blocks.items;
    const cell row[] = {{g->launches[0] + 1},
                        {blocks[e.a]},
                        {blocks[e.edge.other]},
                        {e.edge.weight},
                        {g->launches[1] + 1}};
    VECTOR_RESERVE(t->cells, t->columns.count);
    memcpy(t->cells.items + t->cells.count, row, t->columns.count * sizeof(cell));
    t->cells.count += t->columns.count;
}

// Heaviest first, and the earlier among equals. Returns how many there are.
static size_t find_heaviest(const block_graph *graph, placed_edge best[KEPT_EDGES]) {
    size_t count = 0;
    for (uint32_t a = 0; a < graph->vertices; a++) {
        FOR_EACH_EDGE (edge, graph, a) {
            if (count == KEPT_EDGES && edge->weight <= best[count - 1].edge.weight)
                continue;
            count += count < KEPT_EDGES;
            size_t at = count - 1;
            for (; at && best[at - 1].edge.weight < edge->weight; at--)
                best[at] = best[at - 1];
            best[at] = (placed_edge){a, *edge};
        }
    }
    return count;
}

static void put_edges(const graph_tables *t, const launch_graph *g, bool all_edges) {
    const block_graph *graph = &g->weighed.graph;
    placed_edge best[KEPT_EDGES];
    size_t count = find_heaviest(graph, best);
    for (size_t i = 0; i < count; i++) {
        if (i < SHOWN_EDGES)
            put_edge(t->heaviest, g, best[i]);
        if (!all_edges)
            put_edge(t->edges, g, best[i]);
    }
    table_sort(t->heaviest, "weight", true);
    t->heaviest->cells.count =
        MIN(t->heaviest->cells.count, SHOWN_EDGES * t->heaviest->columns.count);
    if (!all_edges)
        return;
    VECTOR_RESERVE(t->edges->cells, edge_count(graph) * t->edges->columns.count);
    for (uint32_t a = 0; a < graph->vertices; a++)
        FOR_EACH_EDGE (edge, graph, a)
            put_edge(t->edges, g, (placed_edge){a, *edge});
}

static void put_summary(table *t, const launch_graph *g) {
    const weighed_graph *w = &g->weighed;
    uint64_t weight = 0, same_sm = 0;
    for (uint32_t a = 0; a < w->graph.vertices; a++) {
        FOR_EACH_EDGE (edge, &w->graph, a) {
            weight += edge->weight;
            same_sm += g->sms[a] == g->sms[edge->other] ? edge->weight : 0;
        }
    }
    char *kernel = demangle(trace_kernel_of(g->trace, g->launches[0])->name);
    table_put_count(t, g->launches[0] + 1);
    table_put_text(t, kernel);
    table_put_count(t, g->sharing.between ? g->launches[1] + 1 : BLANK_COUNT);
    table_put_count(t, w->graph.vertices);
    table_put_count(t, g->sharing.lines);
    table_put_count(t, w->shared_lines);
    table_put_count(t, edge_count(&w->graph));
    table_put_count(t, weight);
    table_put_ratio(t, (double)same_sm, (double)weight);
    table_put_count(t, w->max_sharers ? w->max_sharers : BLANK_COUNT);
    table_put_count(t, w->crowded_lines);
    free(kernel);
}

static void put_matrix(table *t, const launch_graph *g) {
    const block_graph *graph = &g->weighed.graph;
    const uint64_t *blocks = g->sharing.blocks.items;
    uint64_t bin = blocks[graph->vertices - 1] / MATRIX_SIDE + 1;
    uint8_t *bin_of = NEW(uint8_t, graph->vertices);
    for (uint32_t v = 0; v < graph->vertices; v++)
        bin_of[v] = (uint8_t)(blocks[v] / bin);
    for (uint32_t a = 0; a < graph->vertices;) {
        uint64_t sums[MATRIX_SIDE] = {0}, row = bin_of[a];
        for (; a < graph->vertices && bin_of[a] == row; a++)
            FOR_EACH_EDGE (edge, graph, a)
                sums[bin_of[edge->other]] += edge->weight;
        for (uint64_t other = row; other < MATRIX_SIDE; other++) {
            const uint64_t cells[] = {g->launches[0] + 1, row * bin, other * bin, sums[other], bin};
            for (size_t i = 0; sums[other] && i < COUNT_OF(cells); i++)
                table_put_count(t, cells[i]);
        }
    }
    free(bin_of);
}

void graph_put(const graph_tables *tables, const launch_graph *g, const graph_request *request) {
    put_edges(tables, g, request->all_edges);
    if (request->edges_alone)
        return;
    put_summary(tables->summary, g);
    for (uint32_t v = 0; v < g->weighed.graph.vertices; v++) {
        table_put_count(tables->blocks, launch_of_vertex(g, v) + 1);
        table_put_count(tables->blocks, g->sharing.blocks.items[v]);
        table_put_count(tables->blocks, g->sms[v] == WS_UNKNOWN_SM ? BLANK_COUNT : g->sms[v]);
    }
    if (tables->matrix && edge_count(&g->weighed.graph))
        put_matrix(tables->matrix, g);
}
