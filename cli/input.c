#include "cli/input.h"

#include "cli/command.h"

#include <omp.h>

enum {
    OPTION_INPUT_FORMAT = 0x100,
    OPTION_SKIP_MISSING,
    OPTION_THREADS,
    OPTION_KERNEL,
    OPTION_LAUNCH
};
enum { MAX_THREADS = 1024 };

static const struct argp_option threads_list[] = {
    {"threads", OPTION_THREADS, "N", 0, "Threads to use (default: one per core)", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_threads(int key, char *argument, struct argp_state *state) {
    if (key != OPTION_THREADS)
        return ARGP_ERR_UNKNOWN;
    omp_set_num_threads((int)option_count(state, "--threads", argument, 1, MAX_THREADS));
    return 0;
}

const struct argp threads_argp = {.options = threads_list, .parser = parse_threads};

static const struct argp_option settings_list[] = {
    {"input-format", OPTION_INPUT_FORMAT, "NAME", 0,
     "The format of an INPUT that is not recognised by its content", 0},
    {"skip-missing", OPTION_SKIP_MISSING, NULL, 0,
     "Go on without kernel files that a list names and that are not there", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_setting(int key, char *argument, struct argp_state *state) {
    input_settings *settings = state->input;
    if (key == OPTION_INPUT_FORMAT)
        settings->format = argument;
    else if (key == OPTION_SKIP_MISSING)
        settings->skip_missing = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_child settings_children[] = {{.argp = &threads_argp}, {0}};

const struct argp input_settings_argp = {
    .options = settings_list, .parser = parse_setting, .children = settings_children};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_input(int key, char *argument, struct argp_state *state) {
    input_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->settings;
        return 0;
    case ARGP_KEY_ARG:
        if (options->path)
            argp_error(state, "takes one INPUT, but got '%s' and '%s'", options->path, argument);
        options->path = argument;
        return 0;
    case ARGP_KEY_END:
        if (!options->path)
            argp_error(state, "needs an INPUT: a trace file, a folder, or - for standard input");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_child input_children[] = {{.argp = &input_settings_argp}, {0}};

const struct argp input_argp = {
    .parser = parse_input, .args_doc = "INPUT", .children = input_children};

static const struct argp_option selection_list[] = {
    {"kernel", OPTION_KERNEL, "REGEX", 0, "Only launches of kernels whose name matches", 0},
    {"launch", OPTION_LAUNCH, "RANGE", 0, "Only these launches, from 1: 3, 2-5, 4- or 1,7-9", 0},
    {0},
};

void take_selection(struct argp_state *state, selection *wanted, bool is_kernel, const char *text) {
    const char **field = is_kernel ? &wanted->kernel : &wanted->launches;
    if (*field)
        argp_error(state, is_kernel ? "give --kernel once, as in 'first|second'"
                                    : "give --launch once, as in 1,7-9");
    *field = text;
    ws_error error;
    if (!selection_check(wanted, &error))
        argp_failure(state, STATUS_FAILED, 0, "%s", error.message);
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_selection(int key, char *argument, struct argp_state *state) {
    if (key != OPTION_KERNEL && key != OPTION_LAUNCH)
        return ARGP_ERR_UNKNOWN;
    take_selection(state, state->input, key == OPTION_KERNEL, argument);
    return 0;
}

const struct argp selection_argp = {.options = selection_list, .parser = parse_selection};

void describe_selection(const selection *wanted, results *r) {
    if (wanted->kernel)
        results_set(r, "kernel", "%s", wanted->kernel);
    if (wanted->launches)
        results_set(r, "launch", "%s", wanted->launches);
}
