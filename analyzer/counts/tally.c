#include "analyzer/counts/tally.h"

#include "analyzer/counts/bound.h"
#include "base/sort.h"
#include "traces/launch_reader.h"

const char *const grouping_names[GROUPINGS] = {"launch", "kernel", "pc",    "line",
                                               "array",  "sm",     "block", "time"};

enum { MOST_TIME_INTERVALS = 128 };

typedef struct {
    tally *tally;
    text_map *group_of_key;   // for groups that span launches; from 1
    number_map *group_of_row; // the same by kernel number and row, which is quicker
} tallier;

static void tally_cell_add(tally_cell *sum, const tally_cell *more) {
    counters_add(&sum->counts, &more->counts);
    sum->has_cycles |= more->has_cycles;
    sum->est_cycles += more->est_cycles;
    sum->busy_cycles += more->busy_cycles;
    sum->longest_cycles += more->longest_cycles;
}

tally_cell tally_total(const tally *t, size_t pair) {
    tally_cell total = {0};
    for (size_t group = 0; group < t->groups.count; group++)
        tally_cell_add(&total, tally_at(t, group, pair));
    total.has_cycles &= t->by != BY_SM; // SMs run side by side
    return total;
}

static size_t add_group(tally *t, tally_group group) {
    VECTOR_PUSH(t->groups, group);
    VECTOR_COVER(t->cells, t->groups.count * t->pair_count);
    return t->groups.count - 1;
}

static char *key_of(const tally *t, const tally_group *g) {
    const char *text = NULL;
    if (t->by == BY_LINE)
        text = g->site->file;
    else if (t->by == BY_PC) // in a trace without PCs, the opcode tells sites apart
        text = g->site->opcode;
    return text_format("%zx %zx %s", g->order[0], g->order[1], text ? text : "");
}

static size_t spanning_group(tallier *state, tally_group g, uint32_t row) {
    tally *t = state->tally;
    uint64_t kernel = t->trace->launches.items[g.launch].info.kernel;
    uint64_t *known = numbers_at(state->group_of_row, kernel << 32 | row);
    if (*known)
        return *known - 1;
    if (t->by == BY_PC || t->by == BY_LINE)
        g.site = &trace_kernel_of(t->trace, g.launch)->sites.items[row];
    g.order[0] = kernel_name_place(&t->kernels, t->trace, g.launch);
    g.order[1] = !g.site ? row : (t->by == BY_PC ? g.site->pc : g.site->line);
    char *key = key_of(t, &g);
    uint64_t *group = text_map_at(state->group_of_key, key);
    free(key);
    *known = *group = *group ? *group : add_group(t, g) + 1;
    return *known - 1;
}

static size_t group_of(tallier *state, const launch_outcome *outcome, uint32_t row) {
    tally *t = state->tally;
    tally_group g = {outcome->launch, kernel_name_of(&t->kernels, t->trace, outcome->launch),
                     .number = row};
    if (t->by >= BY_KERNEL && t->by <= BY_ARRAY)
        return spanning_group(state, g, row);
    if (t->by == BY_BLOCK)
        g.number = launch_reader_block(outcome->reader, row);
    if (t->by == BY_TIME) {
        unsigned shift = bit_length(outcome->cycles / MOST_TIME_INTERVALS);
        g.number = time_row_start(row) >> shift << shift;
        const tally_group *last = t->groups.count ? &t->groups.items[t->groups.count - 1] : NULL;
        if (last && last->launch == g.launch && last->number == g.number)
            return t->groups.count - 1;
    }
    return add_group(t, g);
}

static void add_cycles(const tally *t, const pair_outcome *pair, size_t sms, uint32_t row,
                       tally_cell *cell) {
    uint64_t sum = 0, longest = 0;
    for (size_t sm = 0; sm < sms; sm++) {
        sum += pair->sm_cycles[sm];
        longest = MAX(longest, pair->sm_cycles[sm]);
    }
    cell->has_cycles = true;
    cell->est_cycles += t->by == BY_SM ? pair->sm_cycles[row] : pair->est_cycles;
    cell->busy_cycles += t->by == BY_SM ? (double)pair->sm_cycles[row] : (double)sum / (double)sms;
    cell->longest_cycles += (double)longest;
}

static bool add_outcome(void *context, const launch_outcome *outcome, ws_error *error) {
    (void)error;
    tallier *state = context;
    tally *t = state->tally;
    for (size_t i = 0; i < outcome->row_count; i++) {
        uint32_t row = outcome->rows[i];
        size_t group = group_of(state, outcome, row);
        t->groups.items[group].count += t->by == BY_SM ? outcome->sm_blocks[row] : 1;
        for (size_t pair = 0; pair < t->pair_count; pair++) {
            tally_cell *cell = tally_at(t, group, pair);
            counters_add(&cell->counts, &outcome->pairs[pair].rows[row]);
            if (outcome->pairs[pair].sm_cycles && (t->by <= BY_KERNEL || t->by == BY_SM))
                add_cycles(t, &outcome->pairs[pair], outcome->sms, row, cell);
        }
    }
    return true;
}

static int in_order(const void *left, const void *right, void *groups) {
    size_t i = *(const size_t *)left, j = *(const size_t *)right;
    const size_t *a = ((const tally_group *)groups)[i].order,
                 *b = ((const tally_group *)groups)[j].order;
    if (a[0] != b[0])
        return ORDER_OF(a[0], b[0]);
    return a[1] != b[1] ? ORDER_OF(a[1], b[1]) : ORDER_OF(i, j);
}

static void sort_groups(tally *t) {
    tally unsorted = *t;
    size_t *order = NEW(size_t, t->groups.count);
    for (size_t i = 0; i < t->groups.count; i++)
        order[i] = i;
    qsort_r(order, t->groups.count, sizeof *order, in_order, t->groups.items);
    t->groups.items = NEW(tally_group, t->groups.capacity);
    t->cells.items = NEW(tally_cell, t->cells.capacity);
    for (size_t i = 0; i < t->groups.count; i++) {
        t->groups.items[i] = unsorted.groups.items[order[i]];
        memcpy(tally_at(t, i, 0), tally_at(&unsorted, order[i], 0),
               t->pair_count * sizeof(tally_cell));
    }
    free(unsorted.groups.items);
    free(unsorted.cells.items);
    free(order);
}

bool tally_replay(const replay_setup *setup, const policy_pair *pairs, size_t pair_count,
                  grouping by, results *notes, tally *t, ws_error *error) {
    static const row_kind rows[GROUPINGS] = {ROWS_ONE,      ROWS_ONE,      ROWS_BY_SITE,
                                             ROWS_BY_SITE,  ROWS_BY_ARRAY, ROWS_BY_SM,
                                             ROWS_BY_BLOCK, ROWS_BY_TIME};
    *t = (tally){by, pair_count, .trace = setup->trace};
    if (by == BY_ARRAY && !(t->arrays = array_catalog_open(setup->trace, error)))
        return false;
    tallier state = {t, kh_init(texts), kh_init(numbers)};
    replay_job job = {pairs,
                      pair_count,
                      rows[by],
                      t->arrays,
                      .on_outcome = add_outcome,
                      .context = &state,
                      .notes = notes};
    bool ok = replay_with_bounds(setup, &job, error);
    text_map_free(state.group_of_key);
    kh_destroy(numbers, state.group_of_row);
    if (by >= BY_PC && by <= BY_ARRAY)
        sort_groups(t);
    return ok;
}

void tally_free(tally *t) {
    kernel_names_free(&t->kernels);
    array_catalog_close(t->arrays);
    free(t->groups.items);
    free(t->cells.items);
}
