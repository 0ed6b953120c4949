// The state of one pass over a trace: the SMs, and a hierarchy of caches for each pair of policies.
#pragma once

#include "analyzer/replay/sm.h"
#include "base/progress.h"

// One level's policy, and what it needs.
typedef struct {
    const choice *policy;
    pc_marks marks;  // NULL unless it selects PCs
    future *futures; // NULL unless it needs next uses, or the pass records them
    bool records_future;
} level_plan;

typedef struct {
    level_plan l1, l2; // l2.policy is NULL if L2 is left out
} hierarchy_plan;

typedef struct {
    const hierarchy_plan *plans; // the first sets the pace
    size_t count;
    const size_t *plan_of_pair; // for each of the job's pairs
    const char *label;          // for the progress bar
} pass_plan;

typedef struct {
    const replay_setup *setup;
    const pass_plan *pass;
    sm_context context;
    sm_state *sms;
    l2_cache **l2s; // by hierarchy
    sm_worker *workers;
    loan_book *loan_books; // by thread, like the workers
    int threads;
    work_shares sm_shares;
    counters ***rows; // by hierarchy and thread
    size_t row_capacity;
    uint64_t time; // when the next launch starts
    size_t next_event;
    bool l2_is_behind; // a window has been put off
    occupancy occupancy;
    progress bar;
} machine;

// machine.c
bool machine_run(const replay_setup *setup, const replay_job *job, const pass_plan *pass,
                 ws_error *error);
// After each window: serves L2, and tells the observer. In parallel, L2 may be left behind unless
// the window is the launch's last. Then the threads that run out of SMs in the next have work.
bool machine_end_window(machine *m, bool parallel, bool is_last, ws_error *error);

// dispatch.c: runs the launch that `m->context` describes.
bool dispatch_launch(machine *m, size_t launch, ws_error *error);

// outcome.c: hands the launch's counters to the job if it is selected, and clears them.
bool outcome_deliver(machine *m, size_t launch, size_t rows, ws_error *error);
