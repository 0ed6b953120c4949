#include "analyzer/counts/tally_table.h"
#include "base/hash.h"
#include "base/number.h"
#include "cli/sweep/jobs.h"

enum { TEXT_ROWS = 1000 };

static const column trace_column = {"trace", NULL, "", "The input, as given", COLUMN_TEXT, 0};

static bool is_swept(const sweep_axis *axis) {
    return axis->settings.count > 1;
}

// BLANK_COUNT if the value is no number.
static uint64_t number_in(const char *setting) {
    uint64_t number;
    ws_error no_number;
    return parse_size(setting_value(setting), &number, &no_number) ? number : BLANK_COUNT;
}

static column axis_column(const sweep_axis *axis) {
    column c = {axis->key, NULL, "", "The value given to this setting", COLUMN_COUNT, 0};
    for (size_t i = 0; i < axis->settings.count; i++)
        if (number_in(axis->settings.items[i]) == BLANK_COUNT)
            c.type = COLUMN_TEXT;
    return c;
}

static void show_if(table *out, const char *name, size_t values) {
    out->columns.items[table_column(out, name)].flags = values > 1 ? 0 : COLUMN_DATA_ONLY;
}

static table *add_sweep_table(const sweep_plan *plan, results *r) {
    table *out = results_add_table(r, "sweep", "Sweep");
    out->text_rows = TEXT_ROWS;
    table_add_column(out, trace_column);
    table_add_column(out, (column){"gpu", "GPU", "", "The preset", COLUMN_TEXT, 0});
    for (size_t i = 0; i < plan->axes.count; i++) {
        const sweep_axis *axis = &plan->axes.items[i];
        const char *earlier = results_get(r, "swept");
        if (!is_swept(axis))
            continue;
        table_add_column(out, axis_column(axis));
        char *keys = text_format("%s%s%s", earlier ? earlier : "", earlier ? "," : "", axis->key);
        results_set(r, "swept", "%s", keys);
        free(keys);
    }
    add_result_columns(out, plan->by);
    show_if(out, trace_column.name, plan->paths.count);
    show_if(out, "gpu", plan->model.gpus.count);
    show_if(out, policy_column.name, plan->model.policies.count);
    show_if(out, l2_policy_column.name, plan->model.l2_policies.count);
    show_if(out, schedule_column.name, plan->model.schedules.count);
    return out;
}

static void put_rows(table *out, const sweep_plan *plan, const sweep_job *job,
                     const results *found) {
    const table *rows = found->tables.items[0];
    for (size_t row = 0; row < table_rows(rows); row++) {
        table_put_text(out, job->path);
        table_put_text(out, results_get(found, "gpu"));
        size_t at = 2;
        for (size_t i = 0; i < plan->axes.count; i++) {
            const char *setting = job->model.settings.items[i];
            if (!is_swept(&plan->axes.items[i]))
                continue;
            if (out->columns.items[at++].type == COLUMN_TEXT)
                table_put_text(out, setting_value(setting));
            else
                table_put_count(out, number_in(setting));
        }
        for (; at < out->columns.count; at++)
            table_put_cell(out,
                           table_cell(rows, row, table_column(rows, out->columns.items[at].name)));
    }
}

static void put_failure(results *r, const sweep_job *job, const char *failure) {
    table *out = results_table(r, "failures");
    if (!out) {
        out = results_add_table(r, "failures", "Replays that failed");
        table_add_column(out, trace_column);
        table_add_column(out, (column){"settings", NULL, "", "Its GPU, schedule and settings",
                                       COLUMN_TEXT, COLUMN_PROSE});
        table_add_column(out, (column){"cause", NULL, "", "The error", COLUMN_TEXT, COLUMN_PROSE});
        out->flags = TABLE_DATA_ONLY;
    }
    char *settings = sweep_job_text(job);
    table_put_text(out, job->path);
    table_put_text(out, settings);
    table_put_text(out, failure);
    free(settings);
}

// A note that is not true of every job is given under the name of its trace.
static void gather_notes(const sweep_plan *plan, const job_outcome *outcomes, results *r) {
    text_map *jobs_with = kh_init(texts);
    size_t finished = 0;
    for (size_t job = 0; job < plan->jobs; job++) {
        finished += outcomes[job].found != NULL;
        for (size_t i = 0; outcomes[job].found && i < outcomes[job].found->notes.count; i++)
            ++*text_map_at(jobs_with, outcomes[job].found->notes.items[i]);
    }
    for (size_t job = 0; job < plan->jobs; job++)
        for (size_t i = 0; outcomes[job].found && i < outcomes[job].found->notes.count; i++) {
            const char *note = outcomes[job].found->notes.items[i];
            if (*text_map_at(jobs_with, note) == finished)
                results_note(r, "%s", note);
            else
                results_note(r, "%s: %s", plan->paths.items[job / plan->jobs_per_trace], note);
        }
    text_map_free(jobs_with);
}

static bool all_jobs_have(const sweep_plan *plan, const job_outcome *outcomes,
                          const results_setting *setting) {
    for (size_t job = 0; job < plan->jobs; job++) {
        const results *found = outcomes[job].found;
        const char *value = found ? results_get(found, setting->key) : setting->value;
        if (!value || strcmp(value, setting->value) != 0)
            return false;
    }
    return true;
}

static void gather_settings(const sweep_plan *plan, const job_outcome *outcomes, results *r) {
    const results *first = NULL;
    for (size_t job = 0; !first && job < plan->jobs; job++)
        first = outcomes[job].found;
    for (size_t i = 0; first && i < first->settings.count; i++)
        if (all_jobs_have(plan, outcomes, &first->settings.items[i]))
            results_set(r, first->settings.items[i].key, "%s", first->settings.items[i].value);
    describe_selection(&plan->selection, r);
}

results *sweep_gather(const sweep_plan *plan, const job_outcome *outcomes) {
    results *r = results_new("sweep");
    table *out = add_sweep_table(plan, r);
    for (size_t number = 0; number < plan->jobs; number++) {
        sweep_job job = sweep_job_at(plan, number);
        if (outcomes[number].found)
            put_rows(out, plan, &job, outcomes[number].found);
        else
            put_failure(r, &job, outcomes[number].failure);
        sweep_job_free(&job);
    }
    gather_notes(plan, outcomes, r);
    gather_settings(plan, outcomes, r);
    return r;
}
