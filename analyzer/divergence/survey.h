// The selected launches' profiles and outcomes, summed into what the tables need.
#pragma once

#include "analyzer/counts/tally.h"
#include "analyzer/divergence/profile.h"

// A launch, or one instruction's use of one array over a kernel's launches, or a sum of those.
typedef struct {
    tally_group group; // `number` is the array's row
    size_t kernel;     // in kernel_names
    access_totals totals;
    uint64_t local_sectors;
    // Of whole launches only:
    trip_counts trips;
    uint64_t work, warp_slots, block_slots;
} survey_row;

typedef VECTOR(survey_row) row_list;

typedef struct {
    tally_group group; // of its first instruction
    uint64_t last_pc;
    uint32_t copies;
    bool uneven;
    trip_counts counts;
} survey_loop;

typedef struct {
    tally names; // no counts: what put_group needs
    row_list launches, uses;
    VECTOR(survey_loop) loops;
    count_list by_sectors, by_lines; // all global requests
    table *sectors, *lines;          // the same by launch and PC; the caller's
} survey;

// Set `sectors` and `lines` first, and free the survey whether this succeeds or not.
bool survey_run(const replay_setup *setup, const choice *policy, results *notes, survey *s,
                ws_error *error);
void survey_free(survey *s);
void survey_row_add(survey_row *sum, const survey_row *more);

// ---- measures.c: the columns of a survey_row ----

// The text form shows the columns that belong to the view.
typedef enum {
    VIEW_LAUNCHES = 1 << 0,
    VIEW_ACCESSES = 1 << 1,
    VIEW_SMEM = 1 << 2,
    VIEW_ATOMICS = 1 << 3,
} measure_view;

void add_measure_columns(table *out, measure_view view);
void put_measures(table *out, measure_view view, const survey_row *row, uint64_t sector_bytes);
