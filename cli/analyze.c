#include "analyzer/counts/analyze.h"
#include "cli/command.h"
#include "cli/grouping.h"
#include "cli/what_ifs.h"

// A slip in a threshold is caught before the replay.
static bool check_options(const study *s, const what_if_options *what_ifs, grouping by,
                          ws_error *error) {
    if (what_ifs->choices.count > 1)
        return FAIL(error, "--what-if was given twice: `warpsight compare` takes several");
    results *empty = results_new("");
    add_result_columns(results_add_table(empty, "", ""), by);
    bool ok = thresholds_check(&s->thresholds, empty, NULL, error);
    results_free(empty);
    return ok;
}

static bool analyze_study(study *s, const what_if_options *what_ifs, grouping by, ws_error *error) {
    policy_pair pair = model_policies(&s->model);
    scenario only = what_if_scenario(what_ifs, s, what_ifs->choices.count);
    if (only.what_if)
        results_set(s->results, "what_if", "%s", only.what_if);
    return analyze(&only, &pair, by, s->results, error);
}

static int run(int argc, char **argv, ws_error *error) {
    study s = {0};
    grouping by = BY_LAUNCH;
    what_if_options what_ifs = {0};
    parse_arguments(argc, argv,
                    "Replays a trace, and prints its counters and miss rates. The text shows the "
                    "main columns; CSV and JSON have them all (`warpsight list columns`).\v"
                    "Example:\n  warpsight analyze run.wst --by pc --kernel spmv",
                    (option_group[]){
                        {&grouping_argp, &by}, {&what_if_argp, &what_ifs}, {&study_argp, &s}, {0}});
    bool ok = check_options(&s, &what_ifs, by, error) && study_open(&s, "analyze", error) &&
              what_ifs_apply(&what_ifs, &s, error) && analyze_study(&s, &what_ifs, by, error);
    what_ifs_finish(&what_ifs, &s);
    return study_finish(&s, ok, error);
}

static const command analyze_command = {
    "analyze", "Counters and miss rates, by launch, kernel, PC, line, array, SM or block", 20, run};
REGISTER(commands, analyze_command);
