#include "analyzer/counts/analyze.h"
#include "policies/policy.h"

enum { MOST_SIDE_BY_SIDE = 6, LONGEST_HEADING = 12, TEXT_ROWS = 1000 };

// A combination is a scenario and one of the user's pairs.
typedef struct {
    const scenario *scenarios;
    size_t scenario_count, pair_count, combinations;
    VECTOR(policy_pair) pairs; // the user's, then lru and ideal if they lack them
    size_t lru, ideal;         // places in `pairs`
    tally *tallies;            // by scenario
    bool policies_differ, l2_policies_differ, schedules_differ, has_what_ifs;
} comparison;

typedef struct {
    const scenario *scenario;
    const tally *tally;
    const policy_pair *pair;
    size_t pair_number;
} combination;

static combination combination_at(const comparison *c, size_t number) {
    size_t s = number / c->pair_count, pair = number % c->pair_count;
    return (combination){&c->scenarios[s], &c->tallies[s], &c->pairs.items[pair], pair};
}

static size_t find_or_add(comparison *c, const choice *policy) {
    for (size_t i = 0; i < c->pairs.count; i++)
        if (c->pairs.items[i].l1 && c->pairs.items[i].l1->module == policy->module)
            return i;
    VECTOR_PUSH(c->pairs, (policy_pair){policy, .l1_only = true});
    return c->pairs.count - 1;
}

// SIZE_MAX is the total.
static tally_cell cell_of(const tally *t, size_t group, size_t pair) {
    return group == SIZE_MAX ? tally_total(t, pair) : *tally_at(t, group, pair);
}

static double misses_of(const tally *t, size_t group, size_t pair) {
    tally_cell cell = cell_of(t, group, pair);
    return (double)load_misses(&cell.counts.l1_loads);
}

static double gap_closed(const comparison *c, combination k, size_t group) {
    double lru = misses_of(k.tally, group, c->lru), ideal = misses_of(k.tally, group, c->ideal);
    return lru > ideal ? (lru - misses_of(k.tally, group, k.pair_number)) / (lru - ideal) : NAN;
}

// A share of a gap too small to see in the rates beside it would only mislead.
static double gap_to_show(const comparison *c, combination k, size_t group) {
    const double least_gap = 0.001;
    double gap = misses_of(k.tally, group, c->lru) - misses_of(k.tally, group, c->ideal);
    double sectors = (double)cell_of(k.tally, group, c->lru).counts.traffic[GLOBAL_LOAD].sectors;
    return gap >= least_gap * sectors ? gap_closed(c, k, group) : NAN;
}

static void put_miss_rate(table *out, combination k, size_t group) {
    tally_cell cell = cell_of(k.tally, group, k.pair_number);
    table_put_ratio(out, (double)load_misses(&cell.counts.l1_loads),
                    (double)cell.counts.traffic[GLOBAL_LOAD].sectors);
}

static void add_rows(const comparison *c, grouping by, results *r) {
    table *out = results_add_table(r, "compare", "Every combination");
    out->flags = TABLE_DATA_ONLY;
    add_result_columns(out, by);
    out->columns.items[table_column(out, policy_column.name)].flags = 0;
    for (size_t n = 0; n < c->combinations; n++) {
        combination k = combination_at(c, n);
        for (size_t g = 0; g < k.tally->groups.count; g++)
            put_result(out, k.scenario, k.pair, k.tally, &k.tally->groups.items[g],
                       tally_at(k.tally, g, k.pair_number), gap_closed(c, k, g));
    }
}

// What sets a combination apart, or NULL if that takes more than one short word.
static const char *short_label(const comparison *c, combination k) {
    const gpu *g = k.scenario->setup.gpu;
    const char *label = l1_policy_text(g, k.pair);
    if (c->l2_policies_differ)
        label = l2_policy_text(g, k.pair);
    if (c->schedules_differ)
        label = k.scenario->setup.schedule->text;
    if (c->has_what_ifs)
        label = k.scenario->what_if ? k.scenario->what_if : "recorded";
    int differences =
        c->policies_differ + c->l2_policies_differ + c->schedules_differ + c->has_what_ifs;
    return differences <= 1 && strlen(label) <= LONGEST_HEADING ? label : NULL;
}

static bool needs_numbers(const comparison *c) {
    for (size_t n = 0; n < c->combinations; n++)
        if (!short_label(c, combination_at(c, n)))
            return true;
    return false;
}

static bool shows_gap(const comparison *c, combination k) {
    return c->policies_differ && k.pair_number != c->lru && k.pair_number != c->ideal;
}

static void add_ratio_column(table *out, const comparison *c, size_t n, const char *what) {
    char *heading = needs_numbers(c)
                        ? text_format("#%zu\n%s", n + 1, what)
                        : text_format("%s\n%s", short_label(c, combination_at(c, n)), what);
    table_add_column(out, (column){heading, NULL, "", "", COLUMN_RATIO, 0});
    free(heading);
}

static void put_side_by_side(table *out, const comparison *c, size_t group) {
    const tally *first = &c->tallies[0];
    put_group(out, first, group == SIZE_MAX ? NULL : &first->groups.items[group]);
    table_put_count(out, cell_of(first, group, 0).counts.traffic[GLOBAL_LOAD].sectors);
    for (size_t n = 0; n < c->combinations; n++)
        put_miss_rate(out, combination_at(c, n), group);
    for (size_t n = 0; n < c->combinations; n++)
        if (shows_gap(c, combination_at(c, n)))
            table_put_real(out, gap_to_show(c, combination_at(c, n), group));
}

static void add_side_by_side(const comparison *c, grouping by, results *r) {
    table *out = results_add_table(
        r, "side_by_side",
        c->policies_differ
            ? "L1 load miss rate, and how much of the gap from lru to ideal is closed"
            : "L1 load miss rate");
    out->flags = TABLE_TEXT_ONLY;
    out->text_rows = TEXT_ROWS;
    add_group_columns(out, by);
    table_add_column(out, (column){"load sectors", NULL, "", "", COLUMN_COUNT, 0});
    for (size_t n = 0; n < c->combinations; n++)
        add_ratio_column(out, c, n, "misses");
    for (size_t n = 0; n < c->combinations; n++)
        if (shows_gap(c, combination_at(c, n)))
            add_ratio_column(out, c, n, "closes");
    for (size_t group = 0; group < c->tallies[0].groups.count; group++)
        put_side_by_side(out, c, group);
    if (c->tallies[0].groups.count > 1) {
        table_begin_total(out);
        put_side_by_side(out, c, SIZE_MAX);
    }
}

static void add_column_if(table *out, column c, bool shown) {
    c.flags |= shown ? 0 : COLUMN_DATA_ONLY;
    table_add_column(out, c);
}

static void add_summary(const comparison *c, bool numbered, results *r) {
    table *out = results_add_table(r, "summary", "In all");
    out->flags = TABLE_TEXT_ONLY;
    add_column_if(out, (column){"#", NULL, "", "", COLUMN_COUNT, 0}, numbered);
    table_add_column(out, policy_column);
    add_column_if(out, l2_policy_column, c->l2_policies_differ);
    add_column_if(out, schedule_column, c->schedules_differ);
    add_column_if(out, what_if_column, c->has_what_ifs);
    table_add_column(out, (column){"L1 load miss rate", NULL, "", "", COLUMN_RATIO, 0});
    add_column_if(out, gap_closed_column, c->policies_differ);
    table_add_column(out, (column){"L2 read sectors", NULL, "", "", COLUMN_COUNT, COLUMN_OPTIONAL});
    table_add_column(out, (column){"DRAM read sectors", NULL, "", "", COLUMN_COUNT, 0});
    table_add_column(out,
                     (column){"DRAM write sectors", NULL, "", "", COLUMN_COUNT, COLUMN_OPTIONAL});
    table_add_column(out, est_cycles_column);
    add_column_if(out, sm_balance_column, c->scenario_count > 1);
    for (size_t n = 0; n < c->combinations; n++) {
        combination k = combination_at(c, n);
        tally_cell total = tally_total(k.tally, k.pair_number);
        table_put_count(out, n + 1);
        table_put_text(out, l1_policy_text(k.scenario->setup.gpu, k.pair));
        table_put_text(out, l2_policy_text(k.scenario->setup.gpu, k.pair));
        table_put_text(out, k.scenario->setup.schedule->text);
        table_put_text(out, k.scenario->what_if ? k.scenario->what_if : "as recorded");
        put_miss_rate(out, k, SIZE_MAX);
        table_put_real(out, gap_to_show(c, k, SIZE_MAX));
        if (is_bound(k.pair->l1)) {
            table_end_row(out);
            continue;
        }
        table_put_count(out, total.counts.l2_read_sectors);
        table_put_count(out, total.counts.dram_read_sectors);
        table_put_count(out, total.counts.dram_write_sectors);
        table_put_count(out, total.has_cycles ? total.est_cycles : BLANK_COUNT);
        table_put_ratio(out, total.busy_cycles, total.longest_cycles);
    }
}

static void find_differences(comparison *c) {
    for (size_t n = 0; n < c->combinations; n++) {
        combination k = combination_at(c, n);
        c->policies_differ |= k.pair->l1 != c->pairs.items[0].l1;
        c->l2_policies_differ |= k.pair->l2 != c->pairs.items[0].l2;
        c->schedules_differ |= k.scenario->setup.schedule != c->scenarios[0].setup.schedule;
        c->has_what_ifs |= k.scenario->what_if != NULL;
    }
}

bool compare(const scenario *scenarios, size_t scenario_count, const policy_pair *pairs,
             size_t pair_count, grouping by, results *r, ws_error *error) {
    comparison c = {scenarios, scenario_count, pair_count, scenario_count * pair_count,
                    .tallies = NEW(tally, scenario_count)};
    for (size_t i = 0; i < pair_count; i++)
        VECTOR_PUSH(c.pairs, pairs[i]);
    choice lru = {0}, ideal = {0};
    bool ok = policy_parse("lru", &lru, error) && policy_parse("ideal", &ideal, error);
    c.lru = find_or_add(&c, &lru);
    c.ideal = find_or_add(&c, &ideal);
    for (size_t s = 0; ok && s < scenario_count; s++)
        ok = tally_replay(&scenarios[s].setup, c.pairs.items, c.pairs.count, by, r, &c.tallies[s],
                          error);
    if (ok) {
        find_differences(&c);
        // Other groups than these differ from one scenario to the next.
        bool side_by_side =
            c.combinations <= MOST_SIDE_BY_SIDE && (scenario_count == 1 || by <= BY_KERNEL);
        add_rows(&c, by, r);
        if (side_by_side)
            add_side_by_side(&c, by, r);
        add_summary(&c, side_by_side && needs_numbers(&c), r);
    }
    for (size_t s = 0; s < scenario_count; s++)
        tally_free(&c.tallies[s]);
    free(c.tallies);
    free(c.pairs.items);
    choice_free(&lru);
    choice_free(&ideal);
    return ok;
}
