#include "traces/generation.h"

enum { WIDTH, HEIGHT };
enum { LOAD_CENTRE, LOAD_WEST, LOAD_EAST, LOAD_NORTH, LOAD_SOUTH, STORE_CENTRE };

typedef struct {
    uint64_t in, out, width, height;
} grids;

static uint32_t interior_lanes(const grids *p, uint64_t first) {
    uint64_t x = first % p->width, y = first / p->width;
    if (x > 0 && x + WS_LANES < p->width)
        return y > 0 && y + 1 < p->height ? UINT32_MAX : 0;
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < WS_LANES; lane++) {
        mask |= (uint32_t)(x > 0 && x + 1 < p->width && y > 0 && y + 1 < p->height) << lane;
        if (++x == p->width) {
            x = 0;
            y++;
        }
    }
    return mask;
}

static void relax(const warp_step *step, const void *problem) {
    const grids *p = problem;
    uint32_t mask = interior_lanes(p, step->first);
    emit_strided(step, LOAD_CENTRE, mask, p->in, step->first, 1);
    emit_strided(step, LOAD_WEST, mask, p->in, step->first - 1, 1);
    emit_strided(step, LOAD_EAST, mask, p->in, step->first + 1, 1);
    emit_strided(step, LOAD_NORTH, mask, p->in, step->first - p->width, 1);
    emit_strided(step, LOAD_SOUTH, mask, p->in, step->first + p->width, 1);
    emit_strided(step, STORE_CENTRE, mask, p->out, step->first, 1);
}

static const generated_kernel kernel = {
    "stencil",
    relax,
    {{WS_LOAD, 2}, {WS_LOAD, 3}, {WS_LOAD, 3}, {WS_LOAD, 4}, {WS_LOAD, 4}, {WS_STORE, 5}}};

static bool generate(generation *g, ws_error *error) {
    uint64_t width = g->values[WIDTH], height = g->values[HEIGHT], grid[2];
    grid[0] = generate_input(g, "even", width * height);
    grid[1] = generate_output(g, "odd", width * height);
    for (uint64_t i = 0; i < g->iterations; i++) {
        grids p = {grid[i % 2], grid[1 - i % 2], width, height};
        if (!generate_launch(g, &kernel, width * height, &p, error))
            return false;
    }
    return true;
}

static const generator stencil = {
    .description = {"stencil",
                    "five-point Jacobi sweeps between two grids",
                    {{"width", "1K", "elements in a row", WS_WHOLE_NUMBER, 3, .most = 1 << 18},
                     {"height", "1K", "rows", WS_WHOLE_NUMBER, 3, .most = 1 << 18}}},
    .source = "if (on_border(i)) continue;\n"
              "float sum = in[i];\n"
              "sum += in[i - 1] + in[i + 1];\n"
              "sum += in[i - width] + in[i + width];\n"
              "out[i] = sum / 5;\n",
    .generate = generate,
};
REGISTER(generators, stencil);
