// The options that set up a replay: the GPU, the start, the policies and the schedules.
#pragma once

#include "analyzer/replay/replay.h"

#include <argp.h>

typedef VECTOR(choice) choice_list;
typedef VECTOR(policy_pair) pair_list;

typedef struct {
    bool repeats; // set before parsing: policies and schedules may each be given several times
    const char *gpu;
    VECTOR(char *) settings;                      // KEY=VALUE
    choice_list policies, l2_policies, schedules; // there is always a schedule
    bool cold, keep_l1;
    uint64_t max_memory;
} model_options;

// Its input is a zeroed model_options.
extern const struct argp model_argp;
void model_options_free(model_options *options);

// Chooses the GPU, applies the settings, and notes which it is.
bool model_gpu(const model_options *options, const trace *t, gpu *g, results *r, ws_error *error);
// The first policies given, or the preset's own.
policy_pair model_policies(const model_options *options);
// Every combination of them. Free `items`.
pair_list model_policy_pairs(const model_options *options);
