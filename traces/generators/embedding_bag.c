#include "base/sort.h"
#include "traces/generation.h"

enum { BAGS, LOOKUPS, ROWS, DIMENSION, ZIPF };
enum { LOAD_INDEX, LOAD_ROW, STORE_OUT };

typedef struct {
    uint64_t index, table, out;
    const uint64_t *values;
} arrays;

// Each octave of ranks is equally likely, which is Zipf's law in steps and needs no floating point.
static uint64_t zipf_rank(uint64_t seed, uint64_t rows) {
    uint64_t octaves = bit_length(rows);
    for (uint64_t draw = 0;; draw += 2) {
        uint64_t low = UINT64_C(1) << random_below(random_at(seed, draw), octaves);
        uint64_t rank = low + random_below(random_at(seed, draw + 1), low);
        if (rank <= rows)
            return rank - 1;
    }
}

static uint64_t choose_row(const arrays *p, uint64_t seed) {
    uint64_t rows = p->values[ROWS];
    if (random_below(seed, 100) < p->values[ZIPF])
        return scatter(zipf_rank(seed, rows), rows);
    return random_below(random_at(seed, 0), rows);
}

static void emit_row(const warp_step *step, uint32_t site, uint64_t array, uint64_t row,
                     uint64_t dimension) {
    for (uint64_t column = 0; column < dimension; column += WS_LANES)
        emit_strided(step, site, first_lanes(dimension - column), array, row * dimension + column,
                     1);
}

static void sum_bag(const warp_step *step, const void *problem) {
    const arrays *p = problem;
    uint64_t bag = step->first / WS_LANES, lookups = p->values[LOOKUPS];
    for (uint64_t i = bag * lookups; i < (bag + 1) * lookups; i++) {
        emit_strided(step, LOAD_INDEX, step->mask, p->index, i, 0);
        emit_row(step, LOAD_ROW, p->table, choose_row(p, random_at(step->seed, i)),
                 p->values[DIMENSION]);
    }
    emit_row(step, STORE_OUT, p->out, bag, p->values[DIMENSION]);
}

static const generated_kernel kernel = {
    "embedding_bag", sum_bag, {{WS_LOAD, 2}, {WS_LOAD, 3}, {WS_STORE, 5}}};

static bool generate(generation *g, ws_error *error) {
    const uint64_t *values = g->values;
    arrays p = {.values = values};
    p.table = generate_input(g, "table", values[ROWS] * values[DIMENSION]);
    p.index = generate_input(g, "index", values[BAGS] * values[LOOKUPS]);
    p.out = generate_output(g, "out", values[BAGS] * values[DIMENSION]);
    return generate_iterations(g, &kernel, values[BAGS] * WS_LANES, &p, error);
}

static const generator embedding_bag = {
    .description = {"embedding-bag",
                    "sums rows of a table, a warp to a bag",
                    {{"bags", "4K", "in a launch", WS_WHOLE_NUMBER, 1, .most = 1 << 30},
                     {"lookups", "32", "in a bag", WS_WHOLE_NUMBER, 1, .most = 1 << 16},
                     {"rows", "1M", "in the table", WS_WHOLE_NUMBER, 1, .most = 1 << 30},
                     {"dimension", "64", "elements in a row", WS_WHOLE_NUMBER, 1, .most = 1 << 16},
                     {"zipf", "80", "percent of look-ups that follow Zipf's law", WS_WHOLE_NUMBER,
                      0, .most = 100}}},
    .source = "for (int i = bag * lookups; i < (bag + 1) * lookups; i++) {\n"
              "    int row = index[i];\n"
              "    for (int d = lane; d < dimension; d += 32) sum[d / 32] += table[row][d];\n"
              "}\n"
              "for (int d = lane; d < dimension; d += 32) out[bag][d] = sum[d / 32];\n",
    .generate = generate,
};
REGISTER(generators, embedding_bag);
