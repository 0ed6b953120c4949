#include "analyzer/analyze.h"
#include "cli/command.h"
#include "cli/grouping.h"
#include "cli/study.h"

static int run(int argc, char **argv, ws_error *error) {
    study s = {0};
    grouping by = BY_LAUNCH;
    parse_arguments(argc, argv,
                    "Replays a trace, and prints its counters and miss rates. The text shows the "
                    "main columns; CSV and JSON have them all (`warpsight list columns`).\v"
                    "Example:\n  warpsight analyze run.wst --by pc --kernel spmv",
                    (option_group[]){{&grouping_argp, &by}, {&study_argp, &s}, {0}});
    policy_pair pair = model_policies(&s.model);
    bool ok = study_open(&s, "analyze", error) &&
              analyze(&(scenario){s.setup, NULL}, &pair, by, s.results, error);
    return study_finish(&s, ok, error);
}

static const command analyze_command = {
    "analyze", "Counters and miss rates, by launch, kernel, PC, line, array, SM or block", 50, run};
REGISTER(commands, analyze_command);
