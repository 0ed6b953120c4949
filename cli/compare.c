#include "analyzer/analyze.h"
#include "cli/command.h"
#include "cli/grouping.h"
#include "cli/study.h"
#include "policies/policy.h"

static bool add_default_policies(choice_list *policies, ws_error *error) {
    static const char *const names[] = {"lru", "ideal", "lifo", "split"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        VECTOR_PUSH(*policies, (choice){0});
        if (!policy_parse(names[i], &policies->items[i], error))
            return false;
    }
    return true;
}

static bool compare_all(study *s, grouping by, ws_error *error) {
    const model_options *m = &s->model;
    VECTOR(policy_pair) pairs = {0};
    for (size_t l2 = 0; l2 < MAX(m->l2_policies.count, 1); l2++)
        for (size_t l1 = 0; l1 < m->policies.count; l1++)
            VECTOR_PUSH(pairs, (policy_pair){.l1 = &m->policies.items[l1],
                                             .l2 = m->l2_policies.count ? &m->l2_policies.items[l2]
                                                                        : NULL});
    VECTOR(scenario) scenarios = {0};
    for (size_t i = 0; i < m->schedules.count; i++) {
        VECTOR_PUSH(scenarios, (scenario){s->setup, NULL});
        scenarios.items[i].setup.schedule = &m->schedules.items[i];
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
    parse_arguments(argc, argv,
                    "Replays a trace under each combination of --policy, --l2-policy and "
                    "--schedule, which may be repeated. The default policies are lru, ideal, lifo "
                    "and split.\v"
                    "Example:\n  warpsight compare run.wst --policy lru --policy split:shared=40%",
                    (option_group[]){{&grouping_argp, &by}, {&study_argp, &s}, {0}});
    bool ok = study_open(&s, "compare", error) &&
              (s.model.policies.count || add_default_policies(&s.model.policies, error)) &&
              compare_all(&s, by, error);
    return study_finish(&s, ok, error);
}

static const command compare_command = {
    "compare", "The same for several policies and schedules, side by side", 51, run};
REGISTER(commands, compare_command);
