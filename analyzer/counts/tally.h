// A replay's counters, summed into the groups that a table has as its rows.
#pragma once

#include "analyzer/counts/kernel_names.h"
#include "analyzer/replay/replay.h"

typedef enum {
    BY_LAUNCH,
    BY_KERNEL,
    BY_PC,
    BY_LINE,
    BY_ARRAY,
    BY_SM,
    BY_BLOCK,
    BY_TIME,
    GROUPINGS
} grouping;

extern const char *const grouping_names[GROUPINGS];

// By kernel, PC, line or array, a group spans all launches of the kernels that have one name.
typedef struct {
    size_t launch;       // the first
    const char *kernel;  // demangled
    const ws_site *site; // by PC or line
    uint64_t number;     // of the array, SM or block; or the cycle
    uint64_t count;      // by kernel, its launches; by SM, its blocks
    size_t order[2];     // the kernel's place among the names, then its row's PC, line or array
} tally_group;

typedef struct {
    counters counts;
    bool has_cycles;
    uint64_t est_cycles;
    double busy_cycles, longest_cycles; // the mean SM's, or this one's; and the slowest SM's
} tally_cell;

typedef struct {
    grouping by;
    size_t pair_count;
    VECTOR(tally_group) groups;
    VECTOR(tally_cell) cells; // a group's pairs lie together
    const trace *trace;
    kernel_names kernels;
    array_catalog *arrays;
} tally;

// Free the tally whether this succeeds or not.
bool tally_replay(const replay_setup *setup, const policy_pair *pairs, size_t pair_count,
                  grouping by, results *notes, tally *t, ws_error *error);
void tally_free(tally *t);

static inline tally_cell *tally_at(const tally *t, size_t group, size_t pair) {
    return &t->cells.items[group * t->pair_count + pair];
}

tally_cell tally_total(const tally *t, size_t pair);
