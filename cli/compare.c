#include "analyzer/counts/analyze.h"
#include "cli/command.h"
#include "cli/grouping.h"
#include "cli/what_ifs.h"
#include "policies/policy.h"

static bool add_default_policies(choice_list *policies, ws_error *error) {
    for (size_t i = 0; i < COUNT_OF(usual_policies); i++) {
        VECTOR_PUSH(*policies, (choice){0});
        if (!policy_parse(usual_policies[i], &policies->items[i], error))
            return false;
    }
    return true;
}

static bool compare_all(study *s, const what_if_options *what_ifs, grouping by, ws_error *error) {
    const model_options *m = &s->model;
    pair_list pairs = model_policy_pairs(m);
    VECTOR(scenario) scenarios = {0};
    for (size_t number = 0; number <= what_ifs->choices.count; number++) {
        scenario next = what_if_scenario(what_ifs, s, number);
        for (size_t i = 0; i < m->schedules.count; i++) {
            next.setup.schedule = &m->schedules.items[i];
            VECTOR_PUSH(scenarios, next);
        }
    }
    bool ok =
        compare(scenarios.items, scenarios.count, pairs.items, pairs.count, by, s->results, error);
    free(scenarios.items);
    free(pairs.items);
    return ok;
}

static int run(int argc, char **argv, ws_error *error) {
    study s = {.model.repeats = true};
    grouping by = BY_LAUNCH;
    what_if_options what_ifs = {0};
    parse_arguments(argc, argv,
                    "Replays a trace under each combination of --policy, --l2-policy, --schedule "
                    "and --what-if, which may be repeated. The default policies are lru, ideal, "
                    "lifo and split. The trace as it was recorded is shown beside the what-ifs.\v"
                    "Example:\n  warpsight compare run.wst --policy lru --policy split:shared=40%",
                    (option_group[]){
                        {&grouping_argp, &by}, {&what_if_argp, &what_ifs}, {&study_argp, &s}, {0}});
    bool ok = study_open(&s, "compare", error) &&
              (s.model.policies.count || add_default_policies(&s.model.policies, error)) &&
              what_ifs_apply(&what_ifs, &s, error) && compare_all(&s, &what_ifs, by, error);
    what_ifs_finish(&what_ifs, &s);
    return study_finish(&s, ok, error);
}

static const command compare_command = {
    "compare", "The same for several policies, schedules and what-ifs, side by side", 21, run};
REGISTER(commands, compare_command);
