// What every command that replays a trace has in common: its options, and what they open.
//
//     study s = {0};
//     parse_arguments(argc, argv, "Its help", (option_group[]){{&study_argp, &s}, {0}});
//     bool ok = study_open(&s, "name", error) && its_analysis(&s.setup, s.results, error);
//     return study_finish(&s, ok, error);
#pragma once

#include "cli/input.h"
#include "cli/model.h"
#include "cli/output.h"
#include "cli/thresholds.h"

typedef struct {
    input_options input;
    selection selection;
    model_options model;
    output_options output;
    threshold_list thresholds;

    trace *trace;
    bool *selected;
    gpu gpu;
    replay_setup setup; // with the first schedule
    results *results;   // with the setup described
} study;

extern const struct argp study_argp;

bool study_open(study *s, const char *command_name, ws_error *error);
// Whether any option would need the trace: saved results cannot honour those.
bool study_asks_for_a_replay(const study *s);
// Frees what study_open made, and keeps the options.
void study_close(study *s);
// The same, and the options too.
void study_free(study *s);
// Emits the results if `ok`, frees everything, and returns the exit status.
int study_finish(study *s, bool ok, ws_error *error);
