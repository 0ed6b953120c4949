// The options that set up a replay: the GPU, the start, the policies and the schedules.
#pragma once

#include "analyzer/replay/replay.h"

#include <argp.h>

typedef VECTOR(choice) choice_list;
typedef VECTOR(policy_pair) pair_list;

// What `compare` and `report` try when they are not told.
static const char *const usual_policies[] = {"lru", "ideal", "lifo", "split"};

typedef struct {
    // These two are set before parsing.
    bool repeats;     // policies and schedules may each be given several times
    bool takes_lists; // KEY=A,B stands for the settings KEY=A and KEY=B

    VECTOR(char *) gpus;                          // all that were given
    const char *gpu;                              // the one in use; NULL for the trace's
    VECTOR(char *) settings;                      // KEY=VALUE
    choice_list policies, l2_policies, schedules; // there is always a schedule
    bool cold, keep_l1;
    uint64_t max_memory;
} model_options;

// Its input is a zeroed model_options.
extern const struct argp model_argp;
void model_options_free(model_options *options);

// Chooses the GPU and applies the settings. `notes`, unless NULL, is told which it is and why.
bool model_gpu(const model_options *options, const trace *t, gpu *g, results *notes,
               ws_error *error);
// With the first schedule.
replay_setup model_setup(const model_options *options, const trace *t, const gpu *g,
                         const bool *selected);
// The first policies given, or the preset's own.
policy_pair model_policies(const model_options *options);
// Every combination of them. Free `items`.
pair_list model_policy_pairs(const model_options *options);
