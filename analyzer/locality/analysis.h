// One analysis of locality: a file that watches the shared replay, and fills its own tables.
#pragma once

#include "analyzer/locality/global_history.h"
#include "analyzer/locality/l1_history.h"
#include "analyzer/locality/pc_counters.h"

enum { TEXT_LAUNCHES = 8, TEXT_ROWS = 5, FEW_TEXT_ROWS = 3 };

typedef struct {
    const replay_setup *setup;
    results *results;
    table *summary;     // for the text: each cell is a sentence
    line_layout layout; // of L1
    pc_catalog pcs;
    pc_marks shared_pcs;   // with NEEDS_SHARED_PCS
    array_catalog *arrays; // with NEEDS_ARRAYS
    l1_history *l1;        // with an on_l1 hook
    // The launch being replayed:
    launch_start start;
    const ws_launch *launch;
    const char *kernel_name;
    const uint32_t *pc_of_site;
    array_map array_map; // with NEEDS_ARRAYS, if it is selected
} locality_run;

enum { NEEDS_STACKS = 1 << 0, NEEDS_SHARED_PCS = 1 << 1, NEEDS_ARRAYS = 1 << 2 };

// Each hook is given `state_bytes` that start as zeros, and any but `start` may be NULL. They also
// hear of launches that only warm the caches.
typedef struct {
    const char *tables[2];
    unsigned needs;
    bool data_only; // the text shows nothing of it
    size_t state_bytes;
    void (*start)(void *state, locality_run *run);
    // For an analysis that reads the trace by itself.
    bool (*scan)(void *state, locality_run *run, ws_error *error);
    // The history of L1 is still that of the launch before.
    void (*begin_launch)(void *state, locality_run *run);
    // These three are called for many SMs or shards in parallel.
    void (*on_request)(void *state, const locality_run *run, const request *q);
    void (*on_l1)(void *state, const locality_run *run, const l1_batch *batch);
    void (*on_global)(void *state, const locality_run *run, const global_batch *batch);
    // A window of all that reaches L2, on one thread.
    void (*on_l2_queue)(void *state, const locality_run *run, const merge_queue *queue);
    // Of a selected launch.
    void (*end_launch)(void *state, locality_run *run, const launch_outcome *outcome);
    // The memory that grows with the footprint.
    uint64_t (*bytes)(const void *state, const locality_run *run);
    // Fills the tables that span launches, and frees the state's memory, also after a failure.
    void (*finish)(void *state, locality_run *run);
} locality_analysis;

extern const locality_analysis histogram_analysis, reuse_analysis, miss_cause_analysis,
    distance_analysis, eviction_analysis, fetch_use_analysis, hot_line_analysis, read_only_analysis,
    address_map_analysis;

// ---- tables.c ----

// A table with these columns after those that name a launch and its kernel, or an instruction.
table *add_launch_table(locality_run *run, const char *name, const char *title,
                        const column *columns, size_t count);
table *add_pc_table(locality_run *run, const char *name, const char *title, const column *columns,
                    size_t count);
// A table with these columns alone.
table *add_plain_table(locality_run *run, const char *name, const char *title,
                       const column *columns, size_t count, unsigned flags);
// Begins a row with the launch being replayed, and its kernel.
void put_launch(table *out, const locality_run *run);
void put_counts(table *out, const uint64_t *counts, size_t count);
