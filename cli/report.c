#include "analyzer/saved_results.h"
#include "base/output_file.h"
#include "cli/command.h"
#include "cli/input.h"
#include "plots/gnuplot.h"
#include "plots/report/page.h"

typedef struct {
    input_options input;
    const char *output;
} report_options;

static const struct argp_option option_list[] = {
    {"output", 'o', "OUT.html", 0, "The page to write", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    report_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->input;
        return 0;
    case 'o':
        options->output = argument;
        return 0;
    case ARGP_KEY_END:
        if (!options->output)
            argp_error(state, "needs -o OUT.html");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool report(const report_options *options, ws_error *error) {
    output_file *file = output_file_open(options->output, options->input.path, error);
    if (!file)
        return false;
    results *r = results_load(options->input.path, error);
    bool ok = r && page_write(r, output_file_stream(file), error);
    results_free(r);
    return output_file_finish(file, ok, error);
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp_child children[] = {{.argp = &input_argp}, {0}};
    static const struct argp argp = {
        .options = option_list,
        .parser = parse_option,
        .doc = "Writes one page that works offline. INPUT is a trace or saved results.\v"
               "Example:\n  warpsight report run.wst -o run.html",
        .children = children,
    };
    report_options options = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    return gnuplot_check(error) && report(&options, error) ? STATUS_OK : STATUS_FAILED;
}

static const command report_command = {"report", "Write a page with the whole answer", 15, run};
REGISTER(commands, report_command);
