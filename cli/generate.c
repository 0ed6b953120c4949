#include "base/choice.h"
#include "base/output_file.h"
#include "cli/command.h"
#include "cli/input.h"
#include "traces/generation.h"

#include <inttypes.h>

DECLARE_REGISTRY(generators);

enum { OPTION_GRAPH = 0x100, OPTION_SEED, OPTION_ITERATIONS, OPTION_BLOCKS, OPTION_BLOCK_THREADS };

typedef struct {
    generation generation;
    const char *description, *output;
} generate_options;

static const struct argp_option option_list[] = {
    {"output", 'o', "OUT.wst", 0, "The trace to write", 0},
    {"graph", OPTION_GRAPH, "FILE", 0, "Use this DIMACS, METIS or Matrix Market graph", 0},
    {"seed", OPTION_SEED, "N", 0, "For every random choice (default 1)", 0},
    {"iterations", OPTION_ITERATIONS, "N", 0, "How often each kernel is launched (default 1)", 0},
    {"blocks", OPTION_BLOCKS, "N", 0, "At most this many blocks, which then loop over the work", 0},
    {"block-threads", OPTION_BLOCK_THREADS, "N", 0, "A multiple of 32 (default 256)", 0},
    {0},
};

static bool choose_generator(generation *g, const char *text, ws_error *error) {
    choice chosen;
    bool ok = choice_parse(MODULE_LIST("generator", generators), text, &chosen, error);
    g->generator = chosen.module;
    for (size_t i = 0; i < WS_MAX_PARAMETERS; i++)
        g->values[i] = (uint64_t)chosen.values[i];
    choice_free(&chosen);
    if (!ok || !g->graph_path)
        return ok;
    if (!g->generator->reads_graph)
        return FAIL(error, "%s takes no --graph", g->generator->description.name);
    return !strchr(text, ':') ||
           FAIL(error, "%s describes a generated graph, but --graph gives one", text);
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    generate_options *options = state->input;
    generation *g = &options->generation;
    switch (key) {
    case 'o':
        options->output = argument;
        return 0;
    case OPTION_GRAPH:
        g->graph_path = argument;
        return 0;
    case OPTION_SEED:
        g->seed = option_count(state, "--seed", argument, 0, UINT64_MAX);
        return 0;
    case OPTION_ITERATIONS:
        g->iterations = option_count(state, "--iterations", argument, 1, 1 << 24);
        return 0;
    case OPTION_BLOCKS:
        g->blocks = option_count(state, "--blocks", argument, 1, INT32_MAX);
        return 0;
    case OPTION_BLOCK_THREADS:
        g->block_threads = option_count(state, "--block-threads", argument, WS_LANES, 1024);
        if (g->block_threads % WS_LANES)
            argp_failure(state, STATUS_FAILED, 0, "--block-threads: %s is not a multiple of 32",
                         argument);
        return 0;
    case ARGP_KEY_ARG:
        if (options->description)
            return ARGP_ERR_UNKNOWN;
        options->description = argument;
        return 0;
    case ARGP_KEY_END:
        if (!options->description || !options->output)
            argp_error(state, "name a generator, and the trace to write with -o");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void describe_generator(const ws_description *description, FILE *out) {
    fprintf(out, "  %s: %s\n", description->name, description->summary);
    for (size_t i = 0; i < parameter_count(description); i++) {
        const ws_parameter *p = &description->parameters[i];
        fprintf(out, "    %s=%-*s%s\n", p->name, 15 - (int)strlen(p->name), p->initial, p->summary);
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
    static const struct argp_child children[] = {{.argp = &threads_argp}, {0}};
    static const struct argp parser = {
        .options = option_list,
        .parser = parse_option,
        .args_doc = "GENERATOR[:KEY=VALUE,...] -o OUT.wst",
        .doc = "Writes a seeded synthetic trace of any size.\v"
               "Example:\n"
               "  warpsight generate stencil:width=2K,height=512 --iterations 4 -o jacobi.wst\n"
               "  warpsight generate pagerank --graph roads.gr -o roads.wst",
        .children = children,
        .help_filter = add_generators_to_help};
    generate_options options = {.generation = {.seed = 1, .iterations = 1, .block_threads = 256}};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    if (!choose_generator(&options.generation, options.description, error))
        return STATUS_FAILED;
    output_file *file = output_file_open(options.output, options.generation.graph_path, error);
    bool done = file && output_file_finish(
                            file, write_trace(&options, output_file_path(file), error), error);
    return done ? STATUS_OK : STATUS_FAILED;
}

static const command generate_command = {"generate", "Write a synthetic trace", 44, run};
REGISTER(commands, generate_command);
