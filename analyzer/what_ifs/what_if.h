// A what-if rewrites a trace's records as a change to the source would, to be replayed in its
// place. Each is one file in this folder that ends with REGISTER(what_ifs, it).
#pragma once

#include "analyzer/divergence/visits.h"
#include "base/choice.h"

// One launch that is being rewritten.
typedef struct {
    const launch_profile *profile;
    const double *values; // of the parameters, in their order
    const bool *allowed;  // by site: those whose faults are to be mended

    // For `plan` to set:
    ws_launch info;
    bool *moved; // by site: those whose records go through `move`
    // For `write` to set: the iterations of the loops that it changed.
    uint64_t iterations, new_iterations;

    struct rewrite_output *output;
} rewrite;

typedef struct {
    ws_description description;
    const char *assumptions; // sentences for the user
    bool needs_loops;
    // Returns the plan, which is freed afterwards, or NULL to leave the launch as it is.
    void *(*plan)(rewrite *job);
    // One of these two: changes a record's addresses, on any thread; or writes the whole launch.
    void (*move)(const rewrite *job, const void *plan, const record *original, ws_record *r);
    bool (*write)(rewrite *job, void *plan, ws_error *error);
} what_if;

module_list what_if_list(void);

// Says in a few words what is changed, such as "tile: rows of 128 B grow by 4 B".
void rewrite_tell(rewrite *job, const char *format, ...) PRINTF_LIKE(2);
// A warp's records must come in order, from one thread.
void rewrite_put(rewrite *job, int thread, const ws_warp *warp, const record *r);
void rewrite_put_full(rewrite *job, int thread, const ws_warp *warp, const ws_record *r);
