#include "analyzer/hdf5/saved_results.h"
#include "base/output_file.h"
#include "cli/command.h"
#include "cli/report_analyses.h"
#include "plots/gnuplot.h"
#include "plots/report/page.h"

enum { OPTION_SAVE = 0x100 };

typedef struct {
    study study;
    const char *output;
} report_options;

static const struct argp_option option_list[] = {
    {"output", 'o', "OUT.html", 0, "The page to write", 0},
    {"save", OPTION_SAVE, "RESULTS.h5", 0, "Also save its tables, for plot, report and diff", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    report_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->study.input;
        state->child_inputs[1] = &options->study.selection;
        state->child_inputs[2] = &options->study.model;
        return 0;
    case 'o':
        options->output = argument;
        return 0;
    case OPTION_SAVE:
        options->study.output.save_path = option_hdf5_path(state, "--save", argument);
        return 0;
    case ARGP_KEY_END:
        if (!options->output)
            argp_error(state, "needs -o OUT.html");
        const char *save_path = options->study.output.save_path;
        if (save_path && options->output && strcmp(save_path, options->output) == 0)
            argp_error(state, "-o and --save name the same file");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool get_results(study *s, ws_error *error) {
    if (!is_saved_results(s->input.path))
        return study_open(s, "report", error) && report_analyses(s, error);
    if (study_asks_for_a_replay(s) || s->output.save_path)
        return FAIL(error,
                    "%s holds saved results: to choose launches or a model, or to --save, "
                    "give the trace instead",
                    s->input.path);
    s->results = results_load(s->input.path, error);
    return s->results;
}

static bool report(report_options *options, ws_error *error) {
    study *s = &options->study;
    output_file *file = output_file_open(options->output, s->input.path, error);
    if (!file)
        return false;
    bool ok = get_results(s, error) &&
              (!s->output.save_path || results_save(s->results, s->output.save_path, error)) &&
              page_write(s->results, output_file_stream(file), error);
    return output_file_finish(file, ok, error) && puts(options->output);
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp_child children[] = {{&input_argp, 0, "Input:", 10},
                                                 {&selection_argp, 0, NULL, 10},
                                                 {&model_argp, 0, "Model:", 11},
                                                 {0}};
    static const struct argp argp = {
        .options = option_list,
        .parser = parse_option,
        .doc = "Runs the useful analyses, and writes one page that works offline: what to change, "
               "the annotated source, and the figures. INPUT is a trace, or saved results.\v"
               "Example:\n  warpsight report run.wst -o run.html --save run.h5",
        .children = children,
    };
    report_options options = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    bool ok = gnuplot_check(error) && report(&options, error);
    study_free(&options.study);
    return ok ? STATUS_OK : STATUS_FAILED;
}

static const command report_command = {"report", "One page with the findings and figures", 11, run};
REGISTER(commands, report_command);
