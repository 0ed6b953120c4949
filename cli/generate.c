#include "base/number.h"
#include "base/output_file.h"
#include "base/suggest.h"
#include "cli/command.h"
#include "traces/generation.h"

#include <inttypes.h>
#include <omp.h>

DECLARE_REGISTRY(generators);

enum { GRAPH = 0x100, SEED, ITERATIONS, BLOCKS, BLOCK_THREADS, THREADS };

typedef struct {
    generation generation;
    const char *description, *output;
} generate_options;

static const struct argp_option option_list[] = {
    {"output", 'o', "OUT.wst", 0, "The trace to write", 0},
    {"graph", GRAPH, "FILE", 0, "Use this DIMACS, METIS or Matrix Market graph", 0},
    {"seed", SEED, "N", 0, "For every random choice (default 1)", 0},
    {"iterations", ITERATIONS, "N", 0, "How often each kernel is launched (default 1)", 0},
    {"blocks", BLOCKS, "N", 0, "At most this many blocks, which then loop over the work", 0},
    {"block-threads", BLOCK_THREADS, "N", 0, "A multiple of 32 (default 256)", 0},
    {"threads", THREADS, "N", 0, "CPU threads (default: all)", 0},
    {0},
};

// Counts take the suffixes of sizes, so that 1M is 2^20.
static bool parse_amount(const char *name, const char *text, uint64_t least, uint64_t most,
                         uint64_t *amount, ws_error *error) {
    return (parse_size(text, amount, error) &&
            parse_count(number_plain(*amount).text, least, most, amount, error)) ||
           FAIL_IN(error, "%s", name);
}

static bool choose_generator(generation *g, const char *name, ws_error *error) {
    size_t count = REGISTRY_COUNT(generators), chosen = 0;
    const char **names = NEW(const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = ((const generator *)REGISTRY_ITEM(generators, i))->name;
    bool known = choose_name("generator", name, names, count, &chosen, error);
    free(names);
    g->generator = REGISTRY_ITEM(generators, chosen);
    for (size_t i = 0; i < GENERATOR_MAX_PARAMETERS; i++)
        g->values[i] = g->generator->parameters[i].fallback;
    return known;
}

static bool set_parameter(generation *g, char *assignment, ws_error *error) {
    const generator_parameter *known = g->generator->parameters;
    const char *names[GENERATOR_MAX_PARAMETERS], *key = strsep(&assignment, "=");
    size_t count = 0, at = 0;
    for (; count < GENERATOR_MAX_PARAMETERS && known[count].name; count++)
        names[count] = known[count].name;
    return choose_name("parameter", key, names, count, &at, error) &&
           parse_amount(key, assignment ? assignment : "", known[at].least, known[at].most,
                        &g->values[at], error);
}

static bool parse_description(generation *g, const char *description, ws_error *error) {
    char *copy = text_copy(description), *rest = copy;
    bool ok = choose_generator(g, strsep(&rest, ":"), error);
    if (ok && g->graph_path && !g->generator->reads_graph)
        ok = FAIL(error, "%s takes no --graph", g->generator->name);
    if (ok && g->graph_path && rest)
        ok = FAIL(error, "'%s' shapes a generated graph, but --graph gives one", rest);
    while (ok && rest)
        ok = set_parameter(g, strsep(&rest, ","), error);
    free(copy);
    return ok;
}

static bool parse_number_option(generation *g, int key, const char *text, ws_error *error) {
    uint64_t threads;
    switch (key) {
    case SEED:
        return parse_count(text, 0, UINT64_MAX, &g->seed, error) || FAIL_IN(error, "--seed");
    case ITERATIONS:
        return parse_amount("--iterations", text, 1, 1 << 24, &g->iterations, error);
    case BLOCKS:
        return parse_amount("--blocks", text, 1, INT32_MAX, &g->blocks, error);
    case BLOCK_THREADS:
        return parse_amount("--block-threads", text, WS_LANES, 1024, &g->block_threads, error) &&
               (g->block_threads % WS_LANES == 0 ||
                FAIL(error, "--block-threads: %s is not a multiple of 32", text));
    default:
        if (!parse_amount("--threads", text, 1, 1024, &threads, error))
            return false;
        omp_set_num_threads((int)threads);
        return true;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    generate_options *options = state->input;
    ws_error error;
    if (key == 'o')
        options->output = argument;
    else if (key == GRAPH)
        options->generation.graph_path = argument;
    else if (key == ARGP_KEY_ARG && !options->description)
        options->description = argument;
    else if (key == ARGP_KEY_END && !(options->description && options->output))
        argp_error(state, "name a generator, and the trace to write with -o");
    else if (key < SEED || key > THREADS)
        return ARGP_ERR_UNKNOWN;
    else if (!parse_number_option(&options->generation, key, argument, &error))
        argp_failure(state, STATUS_FAILED, 0, "%s", error.message);
    return 0;
}

static void describe_generator(const generator *g, FILE *out) {
    fprintf(out, "  %s: %s\n", g->name, g->summary);
    for (size_t i = 0; i < GENERATOR_MAX_PARAMETERS && g->parameters[i].name; i++) {
        const generator_parameter *p = &g->parameters[i];
        fprintf(out, "    %s=%-*" PRIu64 "%s\n", p->name, 18 - (int)strlen(p->name), p->fallback,
                p->meaning);
    }
}

static char *add_generators_to_help(int key, const char *text, void *input) {
    (void)input;
    char *help;
    size_t bytes;
    FILE *out = key == ARGP_KEY_HELP_POST_DOC ? open_memstream(&help, &bytes) : NULL;
    if (!out)
        return (char *)text;
    fputs("Generators, with their defaults (K, M and G are binary):\n", out);
    for (size_t i = 0; i < REGISTRY_COUNT(generators); i++)
        describe_generator(REGISTRY_ITEM(generators, i), out);
    fprintf(out, "\n%s", text);
    fclose(out);
    return help;
}

static bool write_trace(generate_options *options, const char *path, ws_error *error) {
    generation *g = &options->generation;
    g->writer = ws_writer_open(path, "warpsight generate", 0, error);
    if (!g->writer)
        return false;
    char *note = text_format("This trace is synthetic: %s, seed %" PRIu64 ".", options->description,
                             g->seed);
    ws_write_note(g->writer, WS_WHOLE_TRACE, note);
    free(note);
    ws_error unused;
    bool generated = g->generator->generate(g, error);
    return ws_writer_close(g->writer, generated ? error : &unused) && generated;
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp parser = {
        .options = option_list,
        .parser = parse_option,
        .args_doc = "GENERATOR[:KEY=VALUE,...] -o OUT.wst",
        .doc = "Writes a seeded synthetic trace of any size.\v"
               "Example:\n"
               "  warpsight generate stencil:width=2K,height=512 --iterations 4 -o jacobi.wst\n"
               "  warpsight generate pagerank --graph roads.gr -o roads.wst",
        .help_filter = add_generators_to_help};
    generate_options options = {.generation = {.seed = 1, .iterations = 1, .block_threads = 256}};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    if (!parse_description(&options.generation, options.description, error))
        return STATUS_FAILED;
    output_file *file = output_file_open(options.output, options.generation.graph_path, error);
    bool done = file && output_file_finish(
                            file, write_trace(&options, output_file_path(file), error), error);
    return done ? STATUS_OK : STATUS_FAILED;
}

static const command generate = {"generate", "Write a synthetic trace", 140, run};
REGISTER(commands, generate);
