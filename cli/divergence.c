#include "analyzer/divergence/divergence.h"
#include "analyzer/counts/tally.h"
#include "cli/command.h"
#include "cli/study.h"

enum { OPTION_BY = 0x100 };

static const struct argp_option option_list[] = {
    {"by", OPTION_BY, "GROUP", 0, "Print one table: by launch, kernel, pc, line or array", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_group(int key, char *argument, struct argp_state *state) {
    static const char *const tables[] = {"divergence", "divergence_kernels", "divergence_pcs",
                                         "divergence_lines", "divergence_arrays"};
    if (key != OPTION_BY)
        return ARGP_ERR_UNKNOWN;
    size_t by = option_position(state, "--by", argument, "group", grouping_names, COUNT_OF(tables));
    ((output_options *)state->input)->table = tables[by];
    return 0;
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp group_argp = {.options = option_list, .parser = parse_group};
    study s = {0};
    parse_arguments(argc, argv,
                    "Shows how well each line's accesses coalesce, and their pattern; idle lanes "
                    "and uneven loops; bank conflicts; and contended atomics. Further tables: "
                    "loops, sectors and request_lines.\v"
                    "Example:\n  warpsight divergence run.wst --kernel spmv --by line",
                    (option_group[]){{&group_argp, &s.output}, {&study_argp, &s}, {0}});
    bool ok = study_open(&s, "divergence", error) &&
              divergence(&s.setup, model_policies(&s.model).l1, s.results, error);
    return study_finish(&s, ok, error);
}

static const command divergence_command = {
    "divergence", "Coalescing, lane use, uneven loops, bank conflicts and contended atomics", 24,
    run};
REGISTER(commands, divergence_command);
