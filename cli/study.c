#include "cli/study.h"

#include "base/output_file.h"
#include "cli/command.h"

static const struct argp_child children[] = {
    {&input_argp, 0, "Input:", 10},  {&selection_argp, 0, NULL, 10},
    {&model_argp, 0, "Model:", 11},  {&output_argp, 0, "Output:", 12},
    {&thresholds_argp, 0, NULL, 12}, {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    (void)argument;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    study *s = state->input;
    void *inputs[] = {&s->input, &s->selection, &s->model, &s->output, &s->thresholds};
    memcpy(state->child_inputs, inputs, sizeof inputs);
    return 0;
}

const struct argp study_argp = {.parser = parse_option, .children = children};

bool study_open(study *s, const char *command_name, ws_error *error) {
    s->results = results_new(command_name);
    const char *save_path = s->output.save_path;
    if ((save_path && !output_file_check(save_path, s->input.path, error)) ||
        !(s->trace = input_open(s->input.path, &s->input.settings, error)) ||
        !(s->selected = selection_resolve(&s->selection, s->trace, error)) ||
        !model_gpu(&s->model, s->trace, &s->gpu, s->results, error))
        return false;
    s->setup = model_setup(&s->model, s->trace, &s->gpu, s->selected);
    replay_describe(&s->setup, s->results);
    describe_selection(&s->selection, s->results);
    return true;
}

bool study_asks_for_a_replay(const study *s) {
    const model_options *m = &s->model;
    return s->selection.kernel || s->selection.launches || m->gpu || m->settings.count ||
           m->policies.count || m->l2_policies.count || m->cold || m->keep_l1 ||
           strcmp(m->schedules.items[0].text, "round-robin") != 0;
}

void study_close(study *s) {
    results_free(s->results);
    free(s->selected);
    trace_close(s->trace);
}

void study_free(study *s) {
    study_close(s);
    model_options_free(&s->model);
    thresholds_free(&s->thresholds);
}

int study_finish(study *s, bool ok, ws_error *error) {
    ok = ok && thresholds_check(&s->thresholds, s->results, s->output.table, error) &&
         output_emit(&s->output, s->results, error);
    bool crossed = ok && thresholds_report(&s->thresholds, s->results, s->output.table);
    study_free(s);
    return !ok ? STATUS_FAILED : crossed ? STATUS_THRESHOLD : STATUS_OK;
}
