#include "base/number.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/trace_summary.h"
#include "tracer/cuda/collect/collector.h"
#include "tracer/cuda/collect/program.h"

#include <stdio.h>

enum { OPTION_KERNEL = 0x100, OPTION_LAUNCH, OPTION_PROFILER, OPTION_MAX_SIZE, OPTION_NO_SOURCE };

typedef struct {
    session_settings session;
    const char *output;
    uint64_t max_bytes;
    char **program;
} capture_options;

static const struct argp_option option_list[] = {
    {"output", 'o', "OUT.wst", 0, "The file to write", 0},
    {"kernel", OPTION_KERNEL, "REGEX", 0, "Trace only kernels whose name matches", 0},
    {"launch", OPTION_LAUNCH, "RANGE", 0,
     "Trace only these launches, such as 3, 2-5 or 1,7-. Each context counts, from 1, those that "
     "the other options let through",
     0},
    {"profiler-api", OPTION_PROFILER, NULL, 0,
     "Trace only between cudaProfilerStart and cudaProfilerStop", 0},
    {"max-size", OPTION_MAX_SIZE, "SIZE", 0,
     "Keep only the launches that fit in this size, such as 2G. The program runs on", 0},
    {"no-source", OPTION_NO_SOURCE, NULL, 0, "Leave source text and parameter names out", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    capture_options *options = state->input;
    ws_error error = {"it must be more than 0"};
    switch (key) {
    case 'o':
        options->output = argument;
        return 0;
    case OPTION_KERNEL:
    case OPTION_LAUNCH:
        take_selection(state, &options->session.wanted, key == OPTION_KERNEL, argument);
        return 0;
    case OPTION_PROFILER:
        options->session.profiler_gated = true;
        return 0;
    case OPTION_NO_SOURCE:
        options->session.with_source = false;
        return 0;
    case OPTION_MAX_SIZE:
        if (!parse_size(argument, &options->max_bytes, &error) || !options->max_bytes)
            argp_failure(state, STATUS_FAILED, 0, "--max-size: %s", error.message);
        return 0;
    case ARGP_KEY_ARG: // the program, whose own options follow
        options->program = &state->argv[state->next - 1];
        state->next = state->argc;
        return 0;
    case ARGP_KEY_END:
        if (!options->output || !options->program)
            argp_error(state, options->output ? "needs a program to run" : "needs -o OUT.wst");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const char *why_empty(const capture_options *options, const recording *r) {
    if (r->full)
        return "the first launch alone passes --max-size";
    if (!r->contexts)
        return "no kernel ran: the program did not use a GPU";
    if (session_is_selective(&options->session))
        return "no kernel ran that the options select";
    return r->notes.count ? "no kernel ran to its end under the tracer" : "no kernel ran";
}

static bool summarize(const char *path, ws_error *error) {
    trace *t = trace_open(path, error);
    if (!t)
        return false;
    size_t incomplete = 0;
    for (size_t i = 0; i < t->kernels.count; i++)
        incomplete += t->kernels.items[i].notes.count > 0;
    if (incomplete)
        fprintf(stderr,
                "Note: Not fully captured: %zu of %zu kernels. `warpsight info` says why.\n",
                incomplete, t->kernels.count);
    fprintf(stderr, "Wrote %s: %s launch%s, %s records, %s\n", path,
            number_grouped(t->launches.count).text, t->launches.count == 1 ? "" : "es",
            number_grouped(trace_records(t)).text, number_bytes(t->file_bytes).text);
    trace_close(t);
    return true;
}

static bool finish(const capture_options *options, recording *r, ws_error *error) {
    bool ok = recording_close(r, error);
    for (size_t i = 0; i < r->notes.count; i++)
        text_print(stderr, "Note: %s\n", r->notes.items[i]);
    if (ok && !r->launches)
        fprintf(stderr, "warpsight: %s, so %s was not written\n", why_empty(options, r),
                options->output);
    return ok && (!r->launches || summarize(options->output, error));
}

static bool trace_program(const capture_options *options, const char *library, recording *r,
                          int *status, ws_error *error) {
    collector *c = collector_start(&options->session, r, error);
    bool ran = c && program_run(options->program, library, collector_address(c), status, error);
    if (c)
        collector_finish(c);
    if (ran)
        return finish(options, r, error);
    recording_close(r, &(ws_error){0});
    return false;
}

static int capture(capture_options *options, ws_error *error) {
    tracer_files tracer;
    recording r = {0};
    int status = STATUS_OK;
    bool ok = tracer_find(&tracer, error) &&
              recording_open(&r, options->output, options->max_bytes, error);
    options->session.nvdisasm = tracer.nvdisasm;
    ok = ok && trace_program(options, tracer.library, &r, &status, error);
    recording_free(&r);
    free(tracer.library);
    free(tracer.nvdisasm);
    return ok || status ? status : STATUS_FAILED;
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp argp = {
        .options = option_list,
        .parser = parse_option,
        .args_doc = "-- PROGRAM [ARGUMENT...]",
        .doc = "Runs a CUDA program, and records the memory accesses of its kernels and those of "
               "its child processes. Build it with -lineinfo for results by source line. The exit "
               "status is the program's.\v"
               "Examples:\n  warpsight capture -o run.wst -- ./app input.txt\n"
               "  warpsight capture -o step.wst --kernel gemm --launch 3 -- python train.py",
    };
    capture_options options = {.session.with_source = true};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    return capture(&options, error);
}

static const command capture_command = {"capture", "Trace a CUDA program on a GPU", 10, run};
REGISTER(commands, capture_command);
