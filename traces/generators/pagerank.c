#include "traces/graphs/traversal.h"

enum { LOAD_RANK, LOAD_DEGREE, STORE_SHARE };
enum { LOAD_SHARE = TRAVERSAL_SITES, STORE_RANK };

typedef struct {
    device_graph incoming;
    uint64_t rank, degree, share;
} arrays;

static void divide(const warp_step *step, const void *problem) {
    const arrays *p = problem;
    emit_own(step, LOAD_RANK, p->rank);
    emit_own(step, LOAD_DEGREE, p->degree);
    emit_own(step, STORE_SHARE, p->share);
}

static void pull(const warp_step *step, const void *problem) {
    const arrays *p = problem;
    for (traversal t = traversal_start(step, &p->incoming); traversal_next(&t);)
        emit_indexed(step, LOAD_SHARE, t.mask, p->share, t.neighbour);
    emit_own(step, STORE_RANK, p->rank);
}

static const generated_kernel divide_kernel = {
    "pagerank_divide", divide, {{WS_LOAD, 1}, {WS_LOAD, 1}, {WS_STORE, 1}}};
static const generated_kernel pull_kernel = {
    "pagerank_pull", pull, {{WS_LOAD, 3}, {WS_LOAD, 3}, {WS_LOAD, 4}, {WS_LOAD, 5}, {WS_STORE, 7}}};

static bool iterate(generation *g, arrays *p, ws_error *error) {
    uint32_t vertices = p->incoming.host.rows;
    if (vertices != p->incoming.host.columns)
        return FAIL(error, "%s: PageRank needs a square matrix, not %u by %u", g->graph_path,
                    p->incoming.host.columns, vertices);
    p->degree = generate_input(g, "degree", vertices);
    p->rank = generate_input(g, "rank", vertices);
    p->share = generate_output(g, "share", vertices);
    for (uint64_t i = 0; i < g->iterations; i++)
        if (!generate_launch(g, &divide_kernel, vertices, p, error) ||
            !generate_launch(g, &pull_kernel, vertices, p, error))
            return false;
    return true;
}

static bool generate(generation *g, ws_error *error) {
    arrays p;
    if (!device_graph_load(g, INCOMING, &p.incoming, error))
        return false;
    bool done = iterate(g, &p, error);
    graph_free(&p.incoming.host);
    return done;
}

static const generator pagerank = {
    .description = {"pagerank", "pull PageRank, two launches an iteration", {GRAPH_PARAMETERS}},
    .source = "share[i] = rank[i] / degree[i];\n"
              "\n"
              "for (int e = offsets[i], end = offsets[i + 1]; e < end; e++) {\n"
              "    int source = neighbours[e];\n"
              "    sum += share[source];\n"
              "}\n"
              "rank[i] = 0.15f / vertices + 0.85f * sum;\n",
    .reads_graph = true,
    .generate = generate,
};
REGISTER(generators, pagerank);
