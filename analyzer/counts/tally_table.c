#include "analyzer/counts/tally_table.h"

#include "policies/policy.h"

const column policy_column = {"policy", NULL, "", "Replacement in L1", COLUMN_TEXT, 0};
const column l2_policy_column = {"l2_policy", "L2 policy", "", "Replacement in L2", COLUMN_TEXT, 0};
const column schedule_column = {"schedule", NULL, "", "The block scheduler", COLUMN_TEXT, 0};
const column what_if_column = {
    "what_if", "what if", "", "The change made to the records before the replay", COLUMN_TEXT, 0};
const column gap_closed_column = {
    "gap_closed", "gap closed",
    "",           "The share of the L1 load misses between lru and ideal that this avoids",
    COLUMN_RATIO, COLUMN_OPTIONAL};
const column est_cycles_column = {
    "est_cycles",
    "est. cycles",
    "cycles",
    "The clock's cost model applied to these outcomes: for comparing, not a prediction of time",
    COLUMN_COUNT,
    COLUMN_OPTIONAL};
const column sm_balance_column = {
    "sm_balance", "SM balance",
    "",           "The cycles of the mean SM, or of this one, over those of the slowest",
    COLUMN_RATIO, COLUMN_OPTIONAL};

const column key_columns[GROUP_KEYS] = {
    {"launch", NULL, "", "The launch's number in the trace, from 1", COLUMN_COUNT, COLUMN_ID},
    {"kernel", NULL, "", "The kernel's name", COLUMN_TEXT, COLUMN_KERNEL},
    {"launches", NULL, "launches", "The launches that are summed", COLUMN_COUNT, 0},
    {"pc", "PC", "", "The instruction's offset in its kernel", COLUMN_ADDRESS, 0},
    {"opcode", NULL, "", "The instruction", COLUMN_TEXT, COLUMN_OPTIONAL},
    {"file", NULL, "", "The source file", COLUMN_TEXT, COLUMN_OPTIONAL},
    {"line", NULL, "", "The line in that file", COLUMN_COUNT, COLUMN_ID | COLUMN_OPTIONAL},
    {"array", NULL, "", "The array, by its allocation or kernel argument", COLUMN_TEXT, 0},
    {"sm", "SM", "", "The SM's number, from 0", COLUMN_COUNT, COLUMN_ID},
    {"blocks", NULL, "blocks", "The blocks that it ran", COLUMN_COUNT, 0},
    {"block", NULL, "", "The block's linear number, x fastest", COLUMN_COUNT, COLUMN_ID},
    {"cycle", NULL, "cycles", "The start of the interval, from the start of the launch",
     COLUMN_COUNT, 0},
};

static const unsigned keys_of[GROUPINGS] = {
    [BY_LAUNCH] = 1 << LAUNCH_KEY | 1 << KERNEL_KEY,
    [BY_KERNEL] = 1 << KERNEL_KEY | 1 << LAUNCHES_KEY,
    [BY_PC] =
        1 << KERNEL_KEY | 1 << PC_KEY | 1 << OPCODE_KEY | 1 << SOURCE_FILE_KEY | 1 << LINE_KEY,
    [BY_LINE] = 1 << KERNEL_KEY | 1 << SOURCE_FILE_KEY | 1 << LINE_KEY,
    [BY_ARRAY] = 1 << KERNEL_KEY | 1 << ARRAY_KEY,
    [BY_SM] = 1 << LAUNCH_KEY | 1 << KERNEL_KEY | 1 << SM_KEY | 1 << BLOCKS_KEY,
    [BY_BLOCK] = 1 << LAUNCH_KEY | 1 << KERNEL_KEY | 1 << BLOCK_KEY,
    [BY_TIME] = 1 << LAUNCH_KEY | 1 << KERNEL_KEY | 1 << CYCLE_KEY,
};

void add_group_columns(table *out, grouping by) {
    FOR_EACH_BIT (key, keys_of[by]) {
        column c = key_columns[key];
        // There is no room in the text for these.
        if ((key == KERNEL_KEY && by >= BY_SM) || (key == SOURCE_FILE_KEY && by == BY_PC))
            c.flags |= COLUMN_DATA_ONLY;
        table_add_column(out, c);
    }
}

static const char *array_text(const tally *t, uint64_t row) {
    if (row == LOCAL_MEMORY_ROW(t->arrays))
        return "(local memory)";
    return row == SMEM_ROW(t->arrays) ? "(shared memory)" : array_name(t->arrays, (uint32_t)row);
}

void put_key(table *out, const tally *t, const tally_group *g, group_key key) {
    bool has_pcs = !(t->trace->launches.items[g->launch].info.flags & WS_LAUNCH_NO_PCS);
    switch (key) {
    case LAUNCH_KEY:
        table_put_count(out, g->launch + 1);
        break;
    case KERNEL_KEY:
        table_put_text(out, g->kernel);
        break;
    case LAUNCHES_KEY:
    case BLOCKS_KEY:
        table_put_count(out, g->count);
        break;
    case PC_KEY:
        table_put_count(out, has_pcs ? g->site->pc : BLANK_COUNT);
        break;
    case OPCODE_KEY:
        table_put_text(out, g->site->opcode);
        break;
    case SOURCE_FILE_KEY:
        table_put_text(out, g->site->file);
        break;
    case LINE_KEY:
        table_put_count(out, g->site->line ? g->site->line : BLANK_COUNT);
        break;
    case ARRAY_KEY:
        table_put_text(out, array_text(t, g->number));
        break;
    default:
        table_put_count(out, g->number);
    }
}

void put_group(table *out, const tally *t, const tally_group *group) {
    FOR_EACH_BIT (key, keys_of[t->by]) {
        if (group)
            put_key(out, t, group, (group_key)key);
        else
            table_put_blank(out);
    }
}

const char *l1_policy_text(const gpu *g, const policy_pair *pair) {
    return pair->l1 ? pair->l1->text : g->l1.cache.policy.text;
}

const char *l2_policy_text(const gpu *g, const policy_pair *pair) {
    return pair->l2 ? pair->l2->text : g->l2.cache.policy.text;
}

static void add_data_only(table *out, column c) {
    c.flags |= COLUMN_DATA_ONLY;
    table_add_column(out, c);
}

void add_result_columns(table *out, grouping by) {
    add_data_only(out, policy_column);
    add_data_only(out, schedule_column);
    add_data_only(out, what_if_column);
    add_group_columns(out, by);
    counters_add_columns(out);
    add_data_only(out, gap_closed_column);
    table_add_column(out, est_cycles_column);
    if (by == BY_SM)
        table_add_column(out, sm_balance_column);
    else
        add_data_only(out, sm_balance_column);
    add_data_only(out, l2_policy_column);
}

// Blank where `bound` has no answer. What comes before L1's outcomes does not depend on a policy.
static void put_counters(table *out, const policy_pair *pair, const counters *counts) {
    counters_put(out, counts);
    if (!is_bound(pair->l1))
        return;
    size_t width = out->columns.count, last = (out->cells.count - 1) % width;
    cell *row = out->cells.items + out->cells.count - 1 - last;
    for (size_t at = table_column(out, "l1_load_hits"); at <= last; at++)
        if (!strstr(out->columns.items[at].name, "l1_load_miss"))
            row[at].count = BLANK_COUNT;
}

void put_result(table *out, const scenario *s, const policy_pair *pair, const tally *t,
                const tally_group *group, const tally_cell *cell, double gap_closed) {
    table_put_text(out, l1_policy_text(s->setup.gpu, pair));
    table_put_text(out, s->setup.schedule->text);
    table_put_text(out, s->what_if);
    put_group(out, t, group);
    put_counters(out, pair, &cell->counts);
    table_put_real(out, gap_closed);
    table_put_count(out, cell->has_cycles ? cell->est_cycles : BLANK_COUNT);
    table_put_ratio(out, cell->busy_cycles, cell->longest_cycles);
    table_put_text(out, l2_policy_text(s->setup.gpu, pair));
}
