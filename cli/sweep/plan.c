#include "cli/sweep/plan.h"

#include "base/output_file.h"
#include "cli/command.h"
#include "cli/grouping.h"

#include <ctype.h>

enum { MAX_JOBS = 1 << 20 };

static error_t parse_path(int key, char *argument, struct argp_state *state) {
    text_list *paths = state->input;
    if (key == ARGP_KEY_ARG)
        VECTOR_PUSH(*paths, argument);
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "needs at least one INPUT");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void add_to_axis(sweep_plan *plan, char *setting) {
    char *key = text_format("%.*s", (int)strcspn(setting, "="), setting);
    for (char *letter = key; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    size_t at = 0;
    while (at < plan->axes.count && strcmp(plan->axes.items[at].key, key) != 0)
        at++;
    if (at == plan->axes.count)
        VECTOR_PUSH(plan->axes, (sweep_axis){.key = text_copy(key)});
    VECTOR_PUSH(plan->axes.items[at].settings, setting);
    free(key);
}

static bool count_jobs(sweep_plan *plan, ws_error *error) {
    double jobs = (double)(MAX(plan->model.gpus.count, 1) * plan->model.schedules.count);
    for (size_t i = 0; i < plan->axes.count; i++)
        jobs *= (double)plan->axes.items[i].settings.count;
    if (jobs * (double)plan->paths.count > MAX_JOBS)
        return FAIL(error, "that makes %.0f replays, and the limit is %d",
                    jobs * (double)plan->paths.count, MAX_JOBS);
    plan->jobs_per_trace = (size_t)jobs;
    plan->jobs = plan->jobs_per_trace * plan->paths.count;
    return true;
}

static bool check_names(const sweep_plan *plan, ws_error *error) {
    const char *output = plan->output.save_path;
    for (size_t i = 0; output && i < plan->paths.count; i++)
        if (!output_file_check(output, plan->paths.items[i], error))
            return false;
    for (size_t i = 0; i < plan->model.gpus.count; i++)
        if (!gpu_load(&(gpu){0}, plan->model.gpus.items[i], error))
            return false;
    return true;
}

bool sweep_plan_parse(int argc, char **argv, sweep_plan *plan, ws_error *error) {
    static const struct argp paths_argp = {.parser = parse_path, .args_doc = "INPUT..."};
    *plan = (sweep_plan){.model = {.repeats = true, .takes_lists = true}};
    parse_arguments(
        argc, argv,
        "Replays many traces under many settings, into one table. --set takes a list of values, "
        "and --gpu, --policy, --l2-policy and --schedule may be repeated. With -o, a sweep that "
        "was killed goes on where it stopped, and it can run under mpirun.\v"
        "Example:\n  warpsight sweep *.wst --set l1.size=32K,64K,128K --policy lru -o sizes.h5",
        (option_group[]){{&paths_argp, &plan->paths},
                         {&model_argp, &plan->model},
                         {&input_settings_argp, &plan->input},
                         {&selection_argp, &plan->selection},
                         {&grouping_argp, &plan->by},
                         {&output_argp, &plan->output},
                         {0}});
    const model_options *m = &plan->model;
    for (size_t i = 0; i < m->settings.count; i++)
        add_to_axis(plan, m->settings.items[i]);
    plan->pairs = model_policy_pairs(m);
    return count_jobs(plan, error) && check_names(plan, error);
}

void sweep_plan_free(sweep_plan *plan) {
    for (size_t i = 0; i < plan->axes.count; i++) {
        free(plan->axes.items[i].key);
        free(plan->axes.items[i].settings.items);
    }
    free(plan->axes.items);
    free(plan->pairs.items);
    free(plan->paths.items);
    model_options_free(&plan->model);
}

// Takes the lowest digit off a number of mixed radix.
static size_t take_digit(size_t *number, size_t radix) {
    size_t digit = *number % radix;
    *number /= radix;
    return digit;
}

sweep_job sweep_job_at(const sweep_plan *plan, size_t number) {
    model_options m = plan->model;
    m.schedules.items += take_digit(&number, m.schedules.count);
    m.schedules.count = 1;
    m.settings.count = plan->axes.count;
    m.settings.items = NEW(char *, plan->axes.count);
    for (size_t i = plan->axes.count; i-- > 0;) {
        const text_list *settings = &plan->axes.items[i].settings;
        m.settings.items[i] = settings->items[take_digit(&number, settings->count)];
    }
    if (m.gpus.count)
        m.gpu = m.gpus.items[take_digit(&number, m.gpus.count)];
    return (sweep_job){plan->paths.items[number], m};
}

void sweep_job_free(sweep_job *job) {
    free(job->model.settings.items);
}

char *sweep_job_text(const sweep_job *job) {
    const model_options *m = &job->model;
    char *text =
        text_format("%s%s%s", m->gpu ? m->gpu : "", m->gpu ? " " : "", m->schedules.items->text);
    for (size_t i = 0; i < m->settings.count; i++) {
        char *longer = text_format("%s %s", text, m->settings.items[i]);
        free(text);
        text = longer;
    }
    return text;
}
