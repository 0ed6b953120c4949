// Graphs for other tools: Graphviz and METIS.
#include "analyzer/graph/graph.h"
#include "base/demangle.h"
#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>

enum { LABEL_WIDTH = 80 };

static void write_number(const char *before, uint64_t number, FILE *out) {
    fputs_unlocked(before, out);
    fputs_unlocked(number_plain(number).text, out);
}

static void write_comment(const launch_graph *g, const char *mark, FILE *out) {
    const char *unit = graph_unit_names[g->unit];
    fprintf(out, "%s Weights are the distinct %ss that two blocks have in common.\n", mark, unit);
    if (g->weighed.max_sharers)
        fprintf(out, "%s Capped: the %" PRIu64 " %ss that more than %u blocks use are left out.\n",
                mark, g->weighed.crowded_lines, unit, g->weighed.max_sharers);
}

// Inside quotes, Graphviz reads backslashes and HTML's entities.
static void write_dot_label(const launch_graph *g, size_t launch, FILE *out) {
    char *brief = short_name(trace_kernel_of(g->trace, launch)->name, LABEL_WIDTH);
    char *name = text_as_utf8(brief);
    fprintf(out, "Launch %zu: ", launch + 1);
    for (const char *c = name; *c; c++) {
        if (*c == '"' || *c == '\\')
            putc('\\', out);
        putc((unsigned char)*c < ' ' ? ' ' : *c, out);
        if (*c == '&')
            fputs("amp;", out);
    }
    fputs("\\n", out);
    free(name);
    free(brief);
}

static void write_dot_node(const launch_graph *g, const char *before, uint32_t vertex, FILE *out) {
    fputs_unlocked(before, out);
    const char *side = vertex < g->sharing.early_vertices ? "a" : "b";
    write_number(g->sharing.between ? side : "", g->sharing.blocks.items[vertex], out);
}

bool graph_write_dot(const launch_graph *g, FILE *out, ws_error *error) {
    (void)error;
    const block_graph *graph = &g->weighed.graph;
    fprintf(out, "graph launch_%zu {\n", g->launches[0] + 1);
    write_comment(g, "  //", out);
    fputs("  label=\"", out);
    for (size_t i = 0; i <= g->sharing.between; i++)
        write_dot_label(g, g->launches[i], out);
    fputs("\";\n  overlap=scale;\n  node [shape=circle, style=filled, colorscheme=set312];\n", out);
    for (uint32_t v = 0; v < graph->vertices; v++) {
        write_dot_node(g, "  ", v, out);
        if (g->sms[v] != WS_UNKNOWN_SM)
            fprintf(out, " [sm=%u, fillcolor=%u]", g->sms[v], g->sms[v] % 12 + 1);
        fputs(";\n", out);
    }
    for (uint32_t v = 0; v < graph->vertices; v++) {
        FOR_EACH_EDGE (edge, graph, v) {
            write_dot_node(g, "  ", v, out);
            write_dot_node(g, " -- ", edge->other, out);
            write_number(" [weight=", edge->weight, out);
            fputs_unlocked("];\n", out);
        }
    }
    fputs("}\n", out);
    return true;
}

// Every block of the grid is a vertex, with records or not, so that partitions read off by block.
static uint64_t metis_vertex(const launch_graph *g, uint32_t vertex) {
    uint64_t early_blocks = launch_blocks(&g->trace->launches.items[g->launches[0]].info);
    return g->sharing.blocks.items[vertex] + 1 +
           (vertex < g->sharing.early_vertices ? 0 : early_blocks);
}

bool graph_write_metis(const launch_graph *g, FILE *out, ws_error *error) {
    uint64_t vertices = 0;
    for (size_t i = 0; i <= g->sharing.between; i++)
        vertices += launch_blocks(&g->trace->launches.items[g->launches[i]].info);
    if (vertices > INT32_MAX)
        return FAIL(error, "METIS cannot number %" PRIu64 " blocks", vertices);
    fprintf(out, "%% Launch %zu. Vertex 1 is block 0%s.\n", g->launches[0] + 1,
            g->sharing.between ? ", and the later launch's blocks follow" : "");
    write_comment(g, "%", out);
    fprintf(out, "%" PRIu64 " %zu 001\n", vertices, edge_count(&g->weighed.graph));
    block_graph whole = block_graph_mirror(&g->weighed.graph);
    uint32_t v = 0;
    for (uint64_t line = 1; line <= vertices; line++) {
        if (v < whole.vertices && metis_vertex(g, v) == line) {
            FOR_EACH_EDGE (edge, &whole, v) {
                write_number(edge > whole.edges + whole.first[v] ? " " : "",
                             metis_vertex(g, edge->other), out);
                write_number(" ", edge->weight, out);
            }
            v++;
        }
        putc_unlocked('\n', out);
    }
    block_graph_free(&whole);
    return true;
}
