// What a sweep is asked for, and its jobs. A job is one replay: a trace, a GPU, a value for each
// setting and a schedule, with all the policies in the same pass.
#pragma once

#include "analyzer/counts/tally.h"
#include "cli/input.h"
#include "cli/model.h"
#include "cli/output.h"

typedef struct {
    char *key;
    text_list settings; // KEY=VALUE, which the model's options own
} sweep_axis;

typedef struct {
    model_options model;
    input_settings input;
    selection selection;
    output_options output;
    grouping by;
    text_list paths;

    VECTOR(sweep_axis) axes; // every key that was set, also to one value
    pair_list pairs;
    size_t jobs_per_trace, jobs;
} sweep_plan;

// A mistake in the options ends the process.
bool sweep_plan_parse(int argc, char **argv, sweep_plan *plan, ws_error *error);
void sweep_plan_free(sweep_plan *plan);

// Jobs go by trace, then GPU, then settings with the last key fastest, then schedule.
typedef struct {
    const char *path;
    model_options model; // a view of the plan's with one setting per axis, and one schedule
} sweep_job;

sweep_job sweep_job_at(const sweep_plan *plan, size_t number);
void sweep_job_free(sweep_job *job);
// Its GPU, settings and schedule, as text to be freed.
char *sweep_job_text(const sweep_job *job);

static inline const char *setting_value(const char *setting) {
    return strchr(setting, '=') + 1;
}
