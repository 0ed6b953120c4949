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
    .description = {"strided",
                    "copies every nth element",
                    {{"elements", "1M", "copied", WS_WHOLE_NUMBER, 1, .most = GENERATOR_MAX_ITEMS},
                     {"stride", "8", "in elements", WS_WHOLE_NUMBER, 0, .most = 1 << 20}}},
    .source = "out[i] = in[i * stride];\n",
    .generate = generate,
};
REGISTER(generators, strided);
