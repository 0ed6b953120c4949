// Runs the analyses that the wanted tables need, all on one replay.
#include "analyzer/locality/locality.h"

#include "analyzer/footprint/memory_budget.h"
#include "analyzer/locality/analysis.h"
#include "base/suggest.h"

// In the order of their tables.
static const locality_analysis *const analyses[] = {
    &histogram_analysis,  &distance_analysis,  &reuse_analysis,
    &miss_cause_analysis, &eviction_analysis,  &fetch_use_analysis,
    &hot_line_analysis,   &read_only_analysis, &address_map_analysis};

// Below this, waking other threads costs more than they save.
enum { FEWEST_PARALLEL_RECORDS = 1 << 13 };

typedef struct {
    const locality_analysis *is;
    void *state;
} started_analysis;

typedef struct {
    locality_run run;
    global_history *global;
    started_analysis started[COUNT_OF(analyses)];
    size_t count;
} conductor;

// Calls a hook of each analysis that has it.
#define TELL_ALL(c, hook, ...)                                                                     \
    for (const started_analysis *a = (c)->started; a < (c)->started + (c)->count; a++)             \
        if (a->is->hook)                                                                           \
    a->is->hook(a->state, __VA_ARGS__)

static void on_launch(void *context, const launch_start *start) {
    conductor *c = context;
    locality_run *run = &c->run;
    run->start = *start;
    run->launch = &run->setup->trace->launches.items[start->launch].info;
    run->kernel_name = kernel_name_of(&run->pcs.rows.kernels, run->setup->trace, start->launch);
    run->pc_of_site = pc_catalog_meet(&run->pcs, start->launch);
    if (run->arrays && start->selected)
        array_map_of_launch(run->arrays, start->launch, &run->array_map);
    TELL_ALL(c, begin_launch, run);
    if (run->l1)
        l1_history_begin_launch(run->l1, start);
    if (c->global)
        global_history_begin_launch(c->global, run->launch);
}

static void on_request(void *context, const request *q, const l1_outcome *outcomes) {
    conductor *c = context;
    if (c->run.l1)
        l1_history_add(c->run.l1, q, outcomes);
    if (c->global)
        global_history_add(c->global, q, outcomes);
    TELL_ALL(c, on_request, &c->run, q);
}

static void on_l1(void *context, const l1_batch *batch) {
    conductor *c = context;
    TELL_ALL(c, on_l1, &c->run, batch);
}

static void on_global(void *context, const global_batch *batch) {
    conductor *c = context;
    TELL_ALL(c, on_global, &c->run, batch);
}

static void on_l2(void *context, uint32_t slice, const message *read, uint32_t sectors) {
    global_history_add_l2(((conductor *)context)->global, slice, read, sectors);
}

static void on_l2_queue(void *context, const merge_queue *queue) {
    conductor *c = context;
    TELL_ALL(c, on_l2_queue, &c->run, queue);
}

static uint64_t bytes_held(const conductor *c) {
    const locality_run *run = &c->run;
    uint64_t bytes = (run->l1 ? l1_history_bytes(run->l1) : 0) +
                     (c->global ? global_history_bytes(c->global) : 0);
    for (const started_analysis *a = c->started; a < c->started + c->count; a++)
        bytes += a->is->bytes ? a->is->bytes(a->state, run) : 0;
    for (size_t i = 0; i < run->results->tables.count; i++)
        bytes += VECTOR_BYTES(run->results->tables.items[i]->cells);
    return bytes;
}

static bool on_window(void *context, ws_error *error) {
    conductor *c = context;
    const replay_setup *setup = c->run.setup;
    uint64_t records = setup->trace->launches.items[c->run.start.launch].records;
    uint32_t sms = c->run.l1 ? (uint32_t)setup->gpu->sms : 0;
#pragma omp parallel if (records >= FEWEST_PARALLEL_RECORDS)
    {
#pragma omp for schedule(static) nowait
        for (uint32_t sm = 0; sm < sms; sm++)
            l1_history_flush(c->run.l1, sm);
        if (c->global)
            global_history_end_window(c->global);
    }
    return within_budget(bytes_held(c), setup->max_memory) ||
           fail_over_budget(error, "remember every line's past (one --table needs less)",
                            setup->max_memory);
}

static bool on_outcome(void *context, const launch_outcome *outcome, ws_error *error) {
    (void)error;
    conductor *c = context;
    TELL_ALL(c, end_launch, &c->run, outcome);
    return true;
}

static void note_skipped_launches(const replay_setup *setup, results *r) {
    bool skipped = false;
    for (size_t launch = 0; setup->cold && launch < setup->trace->launches.count; launch++) {
        if (skipped && setup->selected[launch])
            results_note(r, "With --cold, only the selected launches are replayed: reuse between "
                            "launches and flush misses leave out the others.");
        skipped |= !setup->selected[launch];
    }
}

// Sets up only the histories and the levels that the analyses look at.
static bool watch_replay(conductor *c, policy_pair pair, bool needs_stacks, ws_error *error) {
    bool requests = false, l1 = false, global = false, l2 = false;
    for (const started_analysis *a = c->started; a < c->started + c->count; a++) {
        requests |= a->is->on_request != NULL;
        l1 |= a->is->on_l1 != NULL;
        global |= a->is->on_global != NULL;
        l2 |= a->is->on_l2_queue != NULL;
    }
    if (!requests && !l1 && !global)
        return true;
    const gpu *g = c->run.setup->gpu;
    c->run.l1 = l1 ? l1_history_new(g, needs_stacks, on_l1, c) : NULL;
    c->global = global ? global_history_new(g, on_global, c) : NULL;
    pair.l1_only = !global && !l2;
    replay_job job = {.pairs = &pair,
                      .pair_count = 1,
                      .observer = {.on_launch = on_launch,
                                   .on_request = on_request,
                                   .on_l2 = global && global_history_sees_l2(g) ? on_l2 : NULL,
                                   .on_l2_queue = l2 ? on_l2_queue : NULL,
                                   .on_window = on_window},
                      .on_outcome = on_outcome,
                      .context = c,
                      .notes = c->run.results};
    results_set(c->run.results, "policy", "%s", l1_policy_text(g, &pair));
    results_set(c->run.results, "l2_policy", "%s", l2_policy_text(g, &pair));
    note_skipped_launches(c->run.setup, c->run.results);
    return replay(c->run.setup, &job, error);
}

static bool choose_shared_pcs(locality_run *run, const policy_pair *pair, const char *pcs,
                              ws_error *error) {
    const replay_setup *setup = run->setup;
    bool by_policy = pair->l1 && pair->l1->pcs; // the replay then notes them
    const char *text = by_policy ? pair->l1->pcs : (pcs ? pcs : "hot");
    pc_survey survey = {
        .trace = setup->trace, .layout = run->layout, .max_memory = setup->max_memory};
    run->shared_pcs = pcs_select(&survey, text, error);
    pc_survey_free(&survey);
    results_set(run->results, "pcs", "%s", text);
    if (run->shared_pcs && !by_policy) {
        char *subject = text_format("The shared PCs, by --pcs %s,", text);
        pcs_note(setup->trace, setup->selected, run->shared_pcs, subject, false, run->results);
        free(subject);
    }
    return run->shared_pcs != NULL;
}

static bool is_wanted(const locality_analysis *analysis, locality_options options) {
    if (!options.table)
        return !(options.text_only && analysis->data_only);
    for (size_t i = 0; i < COUNT_OF(analysis->tables); i++)
        if (analysis->tables[i] && strcasecmp(analysis->tables[i], options.table) == 0)
            return true;
    return false;
}

bool locality_check_table(const char *name, ws_error *error) {
    const char *names[COUNT_OF(analyses) * COUNT_OF(analyses[0]->tables)];
    size_t count = 0, index = 0;
    for (size_t a = 0; a < COUNT_OF(analyses); a++)
        for (size_t i = 0; i < COUNT_OF(analyses[a]->tables) && analyses[a]->tables[i]; i++)
            names[count++] = analyses[a]->tables[i];
    return choose_name("table", name, names, count, &index, error);
}

// One row, with room for a sentence from each analysis.
static table *add_summary(locality_run *run) {
    table *summary = add_plain_table(run, "summary", "", NULL, 0, TABLE_TEXT_ONLY | TABLE_VERTICAL);
    for (size_t i = 0; i < COUNT_OF(analyses); i++)
        table_add_column(summary, (column){"-", NULL, "", "", COLUMN_TEXT, COLUMN_PROSE});
    return summary;
}

// Ours are those from the summary on.
static void hide_empty_tables(const locality_run *run) {
    bool is_ours = false;
    for (size_t i = 0; i < run->results->tables.count; i++) {
        table *t = run->results->tables.items[i];
        is_ours |= t == run->summary;
        if (is_ours && !table_rows(t))
            t->flags |= TABLE_DATA_ONLY;
    }
}

static void finish(conductor *c) {
    locality_run *run = &c->run;
    TELL_ALL(c, finish, run);
    table_end_row(run->summary);
    hide_empty_tables(run);
    for (size_t i = 0; i < c->count; i++)
        free(c->started[i].state);
    l1_history_free(run->l1);
    global_history_free(c->global);
    pc_catalog_free(&run->pcs);
    pcs_free(run->setup->trace, run->shared_pcs);
    array_catalog_close(run->arrays);
    free(run->array_map.items);
}

bool locality(const replay_setup *setup, const policy_pair *pair, locality_options options,
              results *r, ws_error *error) {
    memory_use_huge_pages();
    const gpu_level *l1 = &setup->gpu->l1.cache;
    conductor c = {.run = {setup, r, NULL, line_layout_of(l1->line, l1->sector),
                           .pcs = pc_catalog_new(setup->trace)}};
    c.run.summary = add_summary(&c.run);
    unsigned needs = 0;
    for (size_t i = 0; i < COUNT_OF(analyses); i++) {
        if (!is_wanted(analyses[i], options))
            continue;
        c.started[c.count++] =
            (started_analysis){analyses[i], allocate(1, analyses[i]->state_bytes)};
        needs |= analyses[i]->needs;
    }
    TELL_ALL(&c, start, &c.run);
    bool ok =
        (!(needs & NEEDS_SHARED_PCS) || choose_shared_pcs(&c.run, pair, options.pcs, error)) &&
        (!(needs & NEEDS_ARRAYS) || (c.run.arrays = array_catalog_open(setup->trace, error)));
    for (const started_analysis *a = c.started; ok && a < c.started + c.count; a++)
        ok = !a->is->scan || a->is->scan(a->state, &c.run, error);
    ok = ok && watch_replay(&c, *pair, needs & NEEDS_STACKS, error);
    finish(&c);
    return ok;
}
