// Replays a trace through the model: records -> schedule -> caches -> counters.
//
// The preset's own L1 drives each SM's clock, and so fixes the order of accesses. Every pair of
// policies sees that same order, in the same pass.
#pragma once

#include "analyzer/caches/l1.h"
#include "analyzer/footprint/arrays.h"
#include "analyzer/gpu/occupancy.h"
#include "analyzer/selectors/pc_selection.h"

// What every analysis of a replay is given.
typedef struct {
    const trace *trace;
    const gpu *gpu;
    const choice *schedule;
    const bool *selected; // by launch: those to report. Earlier ones still warm the caches
    bool cold, keep_l1;
    uint64_t max_memory;
} replay_setup;

// NULL for `l1` is the preset's own policy. So it is for `l2`, unless `l1_only`.
typedef struct {
    const choice *l1, *l2;
    bool l1_only; // L2 is not replayed, and its and DRAM's counters mean nothing
} policy_pair;

// What a launch's rows of counters are.
typedef enum {
    ROWS_ONE,
    ROWS_BY_SITE,
    ROWS_BY_ARRAY, // an array's number, or one of the two below
    ROWS_BY_SM,
    ROWS_BY_BLOCK, // its ordinal
    ROWS_BY_TIME,  // see time_row_start
} row_kind;

#define LOCAL_MEMORY_ROW(arrays) array_count(arrays)
#define SMEM_ROW(arrays) (array_count(arrays) + 1)

// A launch's length is not known beforehand, so time is cut into 256 rows for each doubling of it.
enum { TIME_ROW_BITS = 8, TIME_ROWS = 64 << TIME_ROW_BITS };

static inline uint32_t time_row(uint64_t cycle) {
    int shift = 63 - __builtin_clzll(cycle >> TIME_ROW_BITS | 1);
    return (uint32_t)(((uint64_t)shift << TIME_ROW_BITS) + (cycle >> shift));
}

static inline uint64_t time_row_start(uint32_t row) {
    uint32_t shift = MAX(row >> TIME_ROW_BITS, 1) - 1;
    return (uint64_t)(row - (shift << TIME_ROW_BITS)) << shift;
}

// One pair's outcome of a launch.
typedef struct {
    const counters *rows;
    uint64_t est_cycles;
    const uint64_t *sm_cycles; // by SM
} pair_outcome;

typedef struct {
    size_t launch;
    const struct launch_reader *reader;
    occupancy occupancy;
    uint64_t cycles;      // on the clock
    const uint32_t *rows; // those that were counted in, ascending
    size_t row_count;
    const uint64_t *sm_blocks; // by SM: how many it ran
    const pair_outcome *pairs;
    size_t sms;
} launch_outcome;

typedef struct {
    size_t launch;
    bool selected, l1_emptied, l2_emptied;
    cache_shape l1_shape;
    uint64_t start_time;
} launch_start;

// Watches the first pair's caches, in every launch that is replayed. Any hook may be NULL.
typedef struct {
    void (*on_launch)(void *context, const launch_start *start);
    // A global or local request, with an outcome for each of its lines. SMs call this in parallel,
    // each in its own order. For the order across SMs, post to a merge_queue.
    void (*on_request)(void *context, const request *q, const l1_outcome *outcomes);
    // Slices call this in parallel, each in its own order.
    l2_watcher *on_l2;
    l2_queue_watcher *on_l2_queue; // on one thread
    // After each window of the clock, on one thread. False ends the replay.
    bool (*on_window)(void *context, ws_error *error);
} replay_observer;

typedef struct {
    const policy_pair *pairs;
    size_t pair_count;
    row_kind rows;
    array_catalog *arrays; // for ROWS_BY_ARRAY
    replay_observer observer;
    // After each selected launch; may be NULL. False ends the replay.
    bool (*on_outcome)(void *context, const launch_outcome *outcome, ws_error *error);
    void *context;  // for all the hooks
    results *notes; // may be NULL
} replay_job;

// Whether L2 starts with lines that are not the program's: the host did something before it ran.
static inline bool replay_starts_with_foreign_lines(const replay_setup *setup) {
    const trace *t = setup->trace;
    return !setup->cold && setup->gpu->l2.hints && setup->gpu->l2.foreign_share &&
           t->events.count && t->launches.count &&
           t->events.items->sequence < t->launches.items->sequence;
}

bool replay(const replay_setup *setup, const replay_job *job, ws_error *error);

// Notes and settings for any result of this setup: the GPU, the start, what the trace lacks.
void replay_describe(const replay_setup *setup, results *r);
