#include "base/output_file.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/trace_summary.h"

enum { OPTION_LEVEL = 0x100, MAX_LEVEL = 19 };

typedef struct {
    input_options input;
    const char *output;
    int level;
} import_options;

static const struct argp_option option_list[] = {
    {"output", 'o', "OUT.wst", 0, "The file to write", 0},
    {"level", OPTION_LEVEL, "N", 0, "zstd's level, from 1 (fastest) to 19 (smallest)", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    import_options *options = state->input;
    switch (key) {
    case 'o':
        options->output = options->input.settings.output = argument;
        return 0;
    case OPTION_LEVEL:
        options->level = (int)option_count(state, "--level", argument, 1, MAX_LEVEL);
        return 0;
    case ARGP_KEY_END:
        if (!options->output)
            argp_error(state, "needs -o OUT.wst");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool import(const import_options *options, ws_error *error) {
    output_file *file = output_file_open(options->output, options->input.path, error);
    if (!file)
        return false;
    memory_use_huge_pages();
    trace *t = input_import(options->input.path, &options->input.settings, output_file_path(file),
                            options->level, error);
    bool ok = output_file_finish(file, t, error);
    if (ok)
        print_trace_size(stderr, "Wrote", options->output, t);
    trace_close(t);
    return ok;
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp own = {.options = option_list, .parser = parse_option};
    import_options options = {0};
    parse_arguments(
        argc, argv,
        "Converts a trace to .wst, which is smaller and far quicker to open. INPUT is a file, "
        "a folder or - for standard input, and may be compressed or in a tar file.\v"
        "Example:\n  warpsight import traces/kernelslist.g -o bfs.wst",
        (option_group[]){{&own, &options}, {&input_argp, &options.input}, {0}});
    return import(&options, error) ? STATUS_OK : STATUS_FAILED;
}

static const command import_command = {"import", "Convert a foreign trace to .wst", 40, run};
REGISTER(commands, import_command);
