#include "traces/generation.h"

enum { ELEMENTS };
enum { LOAD_A, LOAD_B, STORE_SUM };

typedef struct {
    uint64_t a, b, sum;
} arrays;

static void add(const warp_step *step, const void *problem) {
    const arrays *p = problem;
    emit_own(step, LOAD_A, p->a);
    emit_own(step, LOAD_B, p->b);
    emit_own(step, STORE_SUM, p->sum);
}

static const generated_kernel kernel = {"stream", add, {{WS_LOAD, 1}, {WS_LOAD, 1}, {WS_STORE, 1}}};

static bool generate(generation *g, ws_error *error) {
    uint64_t elements = g->values[ELEMENTS];
    arrays p;
    p.a = generate_input(g, "a", elements);
    p.b = generate_input(g, "b", elements);
    p.sum = generate_output(g, "sum", elements);
    return generate_iterations(g, &kernel, elements, &p, error);
}

static const generator stream = {
    .description = {"stream",
                    "adds two vectors: coalesced, with no reuse",
                    {{"elements", "1M", "in each vector", WS_WHOLE_NUMBER, 1,
                      .most = GENERATOR_MAX_ITEMS}}},
    .source = "sum[i] = a[i] + b[i];\n",
    .generate = generate,
};
REGISTER(generators, stream);
