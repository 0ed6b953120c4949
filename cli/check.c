#include "base/output_file.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/trace_summary.h"

enum { OPTION_RECOVER = 0x100 };

typedef struct {
    input_options input;
    bool recover;
    const char *output;
} check_options;

static const struct argp_option option_list[] = {
    {"recover", OPTION_RECOVER, NULL, 0,
     "Save the launches of a cut or damaged .wst file that are whole", 0},
    {"output", 'o', "OUT.wst", 0, "The file that --recover writes", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    check_options *options = state->input;
    switch (key) {
    case OPTION_RECOVER:
        options->recover = true;
        return 0;
    case 'o':
        options->output = options->input.settings.output = argument;
        return 0;
    case ARGP_KEY_END:
        if (options->recover != (options->output != NULL))
            argp_error(state, "--recover and -o OUT.wst go together");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool check(const check_options *options, ws_error *error) {
    trace *t = input_open(options->input.path, &options->input.settings, error);
    bool ok = t && trace_verify(t, error);
    if (ok)
        print_trace_size(stdout, "OK", t->name, t);
    trace_close(t);
    return ok;
}

static bool copy_whole_launches(const trace *t, const char *path, ws_error *error) {
    ws_writer *writer = ws_writer_open(path, t->producer, 0, error);
    if (!writer)
        return false;
    size_t lost = 0;
    bool finished = t->checksum; // only a catalog has one
    bool ok = trace_copy(writer, t, &lost, error);
    if (ok && lost == t->launches.count)
        ok = FAIL(error, "%s: no launch is whole, so there is nothing to recover", t->name);
    char *note = text_format("Recovered from a damaged file. Launches lost: %zu%s.", lost,
                             finished ? "" : ", and any that came after the damage or never ended");
    if (lost || !finished)
        ws_write_note(writer, WS_WHOLE_TRACE, note);
    free(note);
    ws_error later;
    return ws_writer_close(writer, ok ? error : &later) && ok;
}

static bool recover(const check_options *options, ws_error *error) {
    output_file *file = output_file_open(options->output, options->input.path, error);
    if (!file)
        return false;
    trace *t = input_salvage(options->input.path, &options->input.settings, error);
    trace *copy = t && copy_whole_launches(t, output_file_path(file), error)
                      ? trace_open(output_file_path(file), error)
                      : NULL;
    bool ok = output_file_finish(file, copy, error);
    if (ok)
        print_trace_size(stdout, "Wrote", options->output, copy);
    trace_close(copy);
    trace_close(t);
    return ok;
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp own = {.options = option_list, .parser = parse_option};
    check_options options = {0};
    parse_arguments(
        argc, argv,
        "Reads all of a trace, and says where it is damaged if it is.\v"
        "Example:\n  warpsight check run.wst\n  warpsight check killed.wst --recover -o "
        "whole.wst",
        (option_group[]){{&own, &options}, {&input_argp, &options.input}, {0}});
    return (options.recover ? recover : check)(&options, error) ? STATUS_OK : STATUS_FAILED;
}

static const command check_command = {"check", "Test a trace's integrity, or recover a damaged one",
                                      42, run};
REGISTER(commands, check_command);
