#include "traces/generation.h"

enum { ELEMENTS, STRIDE };
enum { LOAD_IN, STORE_OUT };

typedef struct {
    uint64_t in, out, stride;
} arrays;

static void copy(const warp_step *step, const void *problem) {
    const arrays *p = problem;
    emit_strided(step, LOAD_IN, step->mask, p->in, step->first * p->stride, p->stride);
    emit_own(step, STORE_OUT, p->out);
}

static const generated_kernel kernel = {"strided", copy, {{WS_LOAD, 1}, {WS_STORE, 1}}};

static bool generate(generation *g, ws_error *error) {
    uint64_t elements = g->values[ELEMENTS];
    arrays p = {.stride = g->values[STRIDE]};
    p.in = generate_input(g, "in", (elements - 1) * p.stride + 1);
    p.out = generate_output(g, "out", elements);
    return generate_iterations(g, &kernel, elements, &p, error);
}

static const generator strided = {
    .name = "strided",
    .summary = "copies every nth element",
    .source = "out[i] = in[i * stride];\n",
    .parameters = {{"elements", 1 << 20, 1, GENERATOR_MAX_ITEMS, "copied"},
                   {"stride", 8, 0, 1 << 20, "in elements"}},
    .generate = generate,
};
REGISTER(generators, strided);
