#include "traces/graphs/traversal.h"

enum { LOAD_VALUE = TRAVERSAL_SITES, LOAD_X, STORE_Y };

typedef struct {
    device_graph matrix;
    uint64_t value, x, y;
} arrays;

static void multiply(const warp_step *step, const void *problem) {
    const arrays *p = problem;
    for (traversal t = traversal_start(step, &p->matrix); traversal_next(&t);) {
        emit_indexed(step, LOAD_VALUE, t.mask, p->value, t.edge);
        emit_indexed(step, LOAD_X, t.mask, p->x, t.neighbour);
    }
    emit_own(step, STORE_Y, p->y);
}

static const generated_kernel kernel = {
    "spmv",
    multiply,
    {{WS_LOAD, 1}, {WS_LOAD, 1}, {WS_LOAD, 2}, {WS_LOAD, 3}, {WS_LOAD, 4}, {WS_STORE, 6}}};

static bool generate(generation *g, ws_error *error) {
    arrays p;
    if (!device_graph_load(g, OUTGOING, &p.matrix, error))
        return false;
    const graph *host = &p.matrix.host;
    p.value = generate_input(g, "value", host->offsets[host->rows]);
    p.x = generate_input(g, "x", host->columns);
    p.y = generate_output(g, "y", host->rows);
    bool done = generate_iterations(g, &kernel, host->rows, &p, error);
    graph_free(&p.matrix.host);
    return done;
}

static const generator spmv = {
    .description = {"spmv", "a CSR matrix times a vector, a thread to a row", {GRAPH_PARAMETERS}},
    .source = "for (int e = offsets[i], end = offsets[i + 1]; e < end; e++) {\n"
              "    int column = neighbours[e];\n"
              "    float weight = value[e];\n"
              "    sum += weight * x[column];\n"
              "}\n"
              "y[i] = sum;\n",
    .reads_graph = true,
    .generate = generate,
};
REGISTER(generators, spmv);
