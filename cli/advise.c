#include "analyzer/advice/advise.h"
#include "cli/command.h"
#include "cli/study.h"

static int run(int argc, char **argv, ws_error *error) {
    study s = {0};
    parse_arguments(argc, argv,
                    "Lists the changes that would save most, each with its line, its evidence and "
                    "its saving. A clean kernel gets none.\v"
                    "Example:\n  warpsight advise run.wst",
                    (option_group[]){{&study_argp, &s}, {0}});
    policy_pair pair = model_policies(&s.model);
    bool ok = study_open(&s, "advise", error) && advise(&s.setup, &pair, s.results, error);
    return study_finish(&s, ok, error);
}

static const command advise_command = {"advise", "The changes worth making, ranked", 12, run};
REGISTER(commands, advise_command);
