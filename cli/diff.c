#include "analyzer/counts/diff.h"
#include "analyzer/counts/analyze.h"
#include "analyzer/hdf5/saved_results.h"
#include "base/demangle.h"
#include "base/output_file.h"
#include "cli/command.h"
#include "cli/study.h"

enum { NAME_WIDTH = 40 };

typedef struct {
    const char *paths[2];
    study study; // for its options: each trace is opened with a copy
} diff_options;

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_path(int key, char *argument, struct argp_state *state) {
    diff_options *options = state->input;
    study *s = &options->study;
    void *inputs[] = {&s->input.settings, &s->selection, &s->model, &s->output, &s->thresholds};
    if (key == ARGP_KEY_INIT)
        memcpy(state->child_inputs, inputs, sizeof inputs);
    else if (key == ARGP_KEY_ARG && state->arg_num < 2)
        options->paths[state->arg_num] = argument;
    else if (key == ARGP_KEY_ARG || (key == ARGP_KEY_END && state->arg_num < 2))
        argp_error(state, "needs two inputs, A and B");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static bool check_thresholds(const threshold_list *list, ws_error *error) {
    results *metrics = results_new("");
    VECTOR_PUSH(metrics->tables, diff_metrics());
    table *t = metrics->tables.items[0];
    for (size_t at = 0; at < t->columns.count; at++)
        t->columns.items[at].type = COLUMN_RATIO; // as their changes are
    bool ok = true;
    for (const threshold *limit = list->items; ok && limit < list->items + list->count; limit++)
        ok = limit->is_percentage || limit->limit == 0 ||
             FAIL(error, "--fail-if '%s': diff takes a change in percent, such as '%s>+5%%'",
                  limit->text, limit->column);
    ok = ok && thresholds_check(list, metrics, NULL, error);
    results_free(metrics);
    return ok;
}

static bool report_crossings(const threshold *limit, const table *t) {
    bool any = false;
    for (size_t row = 0; row < table_rows(t); row++) {
        double a = table_real(t, row, "a"), b = table_real(t, row, "b");
        if (strcasecmp(table_text(t, row, "metric"), limit->column) != 0 ||
            !threshold_is_crossed(limit, relative_change(a, b)))
            continue;
        char *kernel = short_name(table_text(t, row, "kernel"), NAME_WIDTH);
        fflush(stdout);
        text_print(stderr, "warpsight: %s: it went from %.10g to %.10g for kernel %s\n",
                   limit->text, a, b, kernel);
        free(kernel);
        any = true;
    }
    return any;
}

// The total catches a kernel that only one side has.
static bool any_crossed(const threshold_list *list, const results *r) {
    bool any = false;
    for (const threshold *limit = list->items; limit < list->items + list->count; limit++)
        any |= report_crossings(limit, results_table(r, "diff")) ||
               report_crossings(limit, results_table(r, "diff_total"));
    return any;
}

static results *results_of(const study *options, const char *path, ws_error *error) {
    const char *save_path = options->output.save_path;
    if (save_path && !output_file_check(save_path, path, error))
        return NULL;
    if (is_saved_results(path))
        return results_load(path, error);
    study s = *options;
    s.input.path = path;
    policy_pair pair = model_policies(&s.model);
    bool ok = study_open(&s, "diff", error) &&
              analyze(&(scenario){s.setup, NULL}, &pair, BY_KERNEL, s.results, error);
    results *r = ok ? s.results : NULL;
    s.results = ok ? NULL : s.results;
    study_close(&s);
    return r;
}

static bool check_options(const diff_options *options, ws_error *error) {
    const study *s = &options->study;
    if (is_saved_results(options->paths[0]) && is_saved_results(options->paths[1]) &&
        study_asks_for_a_replay(s))
        return FAIL(error, "both inputs are saved results: to choose launches or a model, give the "
                           "traces instead");
    return check_thresholds(&s->thresholds, error);
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp_child children[] = {
        {&input_settings_argp, 0, "Input:", 10}, {&selection_argp, 0, NULL, 10},
        {&model_argp, 0, "Model:", 11},          {&output_argp, 0, "Output:", 12},
        {&thresholds_argp, 0, NULL, 12},         {0}};
    static const struct argp argp = {.parser = parse_path, .args_doc = "A B", .children = children};
    diff_options options = {0};
    parse_arguments(argc, argv,
                    "Compares two traces or saved results, kernel by kernel. Here the value of "
                    "--fail-if is a change from A to B, in percent.\v"
                    "Example:\n  warpsight diff base.h5 run.wst --fail-if 'dram_read_sectors>+5%'",
                    (option_group[]){{&argp, &options}, {0}});
    study *s = &options.study;
    results *a = NULL, *b = NULL, *r = results_new("diff");
    bool ok = check_options(&options, error) && (a = results_of(s, options.paths[0], error)) &&
              (b = results_of(s, options.paths[1], error)) &&
              diff((const results *[]){a, b}, options.paths, r, error) &&
              output_emit(&s->output, r, error);
    bool crossed = ok && any_crossed(&s->thresholds, r);
    results_free(a);
    results_free(b);
    results_free(r);
    study_free(s);
    return !ok ? STATUS_FAILED : crossed ? STATUS_THRESHOLD : STATUS_OK;
}

static const command diff_command = {"diff", "Two traces or saved results, kernel by kernel", 31,
                                     run};
REGISTER(commands, diff_command);
