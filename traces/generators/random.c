#include "traces/generation.h"

enum { ELEMENTS, TABLE };
enum { LOAD_INDEX, LOAD_TABLE, STORE_OUT };

typedef struct {
    uint64_t index, table, out, table_elements;
} arrays;

static void gather(const warp_step *step, const void *problem) {
    const arrays *p = problem;
    uint64_t chosen[WS_LANES];
    for (uint64_t lane = 0; lane < WS_LANES; lane++)
        chosen[lane] = random_below(random_at(step->seed, step->first + lane), p->table_elements);
    emit_own(step, LOAD_INDEX, p->index);
    emit_indexed(step, LOAD_TABLE, step->mask, p->table, chosen);
    emit_own(step, STORE_OUT, p->out);
}

static const generated_kernel kernel = {
    "gather", gather, {{WS_LOAD, 1}, {WS_LOAD, 2}, {WS_STORE, 2}}};

static bool generate(generation *g, ws_error *error) {
    uint64_t elements = g->values[ELEMENTS];
    arrays p = {.table_elements = g->values[TABLE]};
    p.index = generate_input(g, "index", elements);
    p.table = generate_input(g, "table", p.table_elements);
    p.out = generate_output(g, "out", elements);
    return generate_iterations(g, &kernel, elements, &p, error);
}

static const generator uniform = {
    .description = {"random",
                    "gathers from a table, uniformly at random",
                    {{"elements", "1M", "gathered", WS_WHOLE_NUMBER, 1,
                      .most = GENERATOR_MAX_ITEMS},
                     {"table", "16M", "elements to choose from", WS_WHOLE_NUMBER, 1,
                      .most = GENERATOR_MAX_ITEMS}}},
    .source = "int chosen = index[i];\n"
              "out[i] = table[chosen];\n",
    .generate = generate,
};
REGISTER(generators, uniform);
