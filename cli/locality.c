#include "analyzer/locality/locality.h"
#include "cli/command.h"
#include "cli/study.h"

enum { OPTION_PCS = 0x100 };

static const struct argp_option option_list[] = {
    {"pcs", OPTION_PCS, "SELECTOR", 0,
     "The shared PCs of the histograms (`list selectors`); by default the policy's pcs=, or hot",
     0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    if (key != OPTION_PCS)
        return ARGP_ERR_UNKNOWN;
    ((locality_options *)state->input)->pcs = argument;
    return 0;
}

static const struct argp locality_argp = {.options = option_list, .parser = parse_option};

static bool check_pcs(const char *pcs, const choice *policy, ws_error *error) {
    return !pcs || !policy || !policy->pcs || strcmp(pcs, policy->pcs) == 0 ||
           FAIL(error, "--policy %s has its own shared PCs (%s): write pcs=%s in it, not --pcs",
                policy->text, policy->pcs, pcs);
}

static int run(int argc, char **argv, ws_error *error) {
    study s = {0};
    locality_options options = {0};
    parse_arguments(argc, argv,
                    "Shows where the reuse is, and how much of it the caches catch. The text is a "
                    "summary. --table gives one of these in full, and computes no more than it "
                    "needs: histogram, distances, miss_curve, reuse, pc_reuse, miss_causes, "
                    "pc_miss_causes, evictions, fetch_use, hot_lines, read_only_arrays, "
                    "read_only_pcs, address_map.\v"
                    "Example:\n  warpsight locality run.wst --table histogram --format csv",
                    (option_group[]){{&locality_argp, &options}, {&study_argp, &s}, {0}});
    policy_pair pair = model_policies(&s.model);
    const output_options *output = &s.output;
    if (!output->save_path) {
        options.table =
            !output->table && output->format == FORMAT_CSV ? "histogram" : output->table;
        options.text_only = output->format == FORMAT_TEXT;
    }
    bool ok = (!output->table || locality_check_table(output->table, error)) &&
              check_pcs(options.pcs, pair.l1, error) && study_open(&s, "locality", error) &&
              locality(&s.setup, &pair, options, s.results, error);
    return study_finish(&s, ok, error);
}

static const command locality_command = {
    "locality", "Reuse histograms and distances, miss-rate curves, and the causes of misses", 22,
    run};
REGISTER(commands, locality_command);
