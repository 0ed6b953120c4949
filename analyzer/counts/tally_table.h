// The columns that `analyze` and `compare` share.
#pragma once

#include "analyzer/counts/tally.h"

// A trace to replay, with the what-if that it was made by: NULL for the one recorded.
typedef struct {
    replay_setup setup;
    const char *what_if;
} scenario;

extern const column policy_column, l2_policy_column, schedule_column, what_if_column;
extern const column gap_closed_column, est_cycles_column, sm_balance_column;

typedef enum {
    LAUNCH_KEY,
    KERNEL_KEY,
    LAUNCHES_KEY,
    PC_KEY,
    OPCODE_KEY,
    SOURCE_FILE_KEY,
    LINE_KEY,
    ARRAY_KEY,
    SM_KEY,
    BLOCKS_KEY,
    BLOCK_KEY,
    CYCLE_KEY,
    GROUP_KEYS
} group_key;

extern const column key_columns[GROUP_KEYS];
void put_key(table *out, const tally *t, const tally_group *group, group_key key);

// The keys that name a group, and their cells. A NULL group is the total.
void add_group_columns(table *out, grouping by);
void put_group(table *out, const tally *t, const tally_group *group);

// All the columns of a result, and a row of them. `gap_closed` is NaN if there is none.
void add_result_columns(table *out, grouping by);
void put_result(table *out, const scenario *s, const policy_pair *pair, const tally *t,
                const tally_group *group, const tally_cell *cell, double gap_closed);

const char *l1_policy_text(const gpu *g, const policy_pair *pair);
const char *l2_policy_text(const gpu *g, const policy_pair *pair);
