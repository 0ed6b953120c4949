// A replay says where the schedule puts each block; each graph is made as its launch ends.
#include "analyzer/graph/graph.h"

#include "analyzer/footprint/memory_budget.h"
#include "base/number.h"
#include "traces/launch_reader.h"

const char *const graph_unit_names[GRAPH_UNITS] = {"line", "sector", "word"};

// Any graph of 4,096 blocks is within the first.
enum { MOST_EDGES = 1 << 23, EDGES_PER_BLOCK = 64, MOST_PAIRS = 1 << 30, PAIRS_PER_USE = 64 };
enum { WORD_BYTES = 4 };

typedef struct {
    const replay_setup *setup;
    const graph_request *request;
    results *results;
    graph_tables tables;
    VECTOR(uint32_t) sms; // by vertex; the launch being replayed starts at `count`
    launch_graph graph;
    size_t launches_seen, capped;
} grapher;

static uint64_t unit_bytes(const gpu *g, graph_unit unit) {
    return (uint64_t[]){g->l1.cache.line, g->l1.cache.sector, WORD_BYTES}[unit];
}

static bool table_has_room(const grapher *state, const launch_graph *g, ws_error *error) {
    const table *edges = state->tables.edges;
    uint64_t cells = edges->cells.count + edge_count(&g->weighed.graph) * edges->columns.count;
    return !state->request->all_edges ||
           within_budget(cells * sizeof(cell), state->setup->max_memory) ||
           fail_over_budget(error, "list every edge", state->setup->max_memory);
}

static void note_cap(const grapher *state, const launch_graph *g) {
    enum { MOST_NOTED = 4 };
    const char *unit = graph_unit_names[g->unit];
    if (state->capped < MOST_NOTED)
        results_note(state->results,
                     "Launch %zu is capped at %s sharers: %s of its %s shared %ss are used by more "
                     "blocks than that, and are in no edge's weight. --max-sharers sets the cap.",
                     g->launches[1] + 1, number_grouped(g->weighed.max_sharers).text,
                     number_grouped(g->weighed.crowded_lines).text,
                     number_grouped(g->weighed.shared_lines).text, unit);
    else
        results_note(state->results, "More launches are capped: --table graph has their caps.");
}

static bool make_graph(grapher *state, ws_error *error) {
    const graph_request *request = state->request;
    const replay_setup *setup = state->setup;
    launch_graph *g = &state->graph;
    sharing_rule uses = {unit_bytes(setup->gpu, g->unit), request->with_stores, setup->max_memory};
    bool ok =
        sharing_find(setup->trace, g->launches, 1U + request->between, uses, &g->sharing, error);
    weighing_rule limits = {
        request->max_sharers, MAX(MOST_EDGES, EDGES_PER_BLOCK * g->sharing.blocks.count),
        MAX(MOST_PAIRS, PAIRS_PER_USE * g->sharing.member_count), false, setup->max_memory};
    g->sms = state->sms.items;
    weighed_graph weighed = {0};
    ok = ok && weigh_edges(&g->sharing, limits, &weighed, error);
    g->weighed = weighed;
    ok = ok && table_has_room(state, g, error) &&
         (!request->write || request->write(g, request->out, error));
    if (ok)
        graph_put(&state->tables, g, request);
    if (ok && g->weighed.max_sharers) {
        note_cap(state, g);
        state->capped++;
    }
    sharing_free(&g->sharing);
    block_graph_free(&g->weighed.graph);
    return ok || FAIL_IN(error, "launch %zu", g->launches[1] + 1);
}

static void on_launch(void *context, const launch_start *start) {
    grapher *state = context;
    const trace_launch *launch = &state->setup->trace->launches.items[start->launch];
    size_t most_blocks = MIN(launch_blocks(&launch->info), launch->records);
    VECTOR_RESERVE(state->sms, most_blocks);
    memset(state->sms.items + state->sms.count, UINT8_MAX, most_blocks * sizeof(uint32_t));
}

static void on_request(void *context, const request *q, const l1_outcome *outcomes) {
    (void)outcomes;
    grapher *state = context;
    uint32_t *sm = &state->sms.items[state->sms.count + q->block_ordinal];
    if (*sm == WS_UNKNOWN_SM)
        *sm = q->warp.sm;
}

static bool awaits_later_launch(const grapher *state) {
    return state->request->between && state->launches_seen == 1;
}

static bool add_launch(grapher *state, size_t launch, ws_error *error) {
    state->graph.launches[1] = launch;
    if (!awaits_later_launch(state))
        state->graph.launches[0] = launch;
    state->launches_seen++;
    return awaits_later_launch(state) || make_graph(state, error);
}

static bool on_outcome(void *context, const launch_outcome *outcome, ws_error *error) {
    grapher *state = context;
    bool ok = add_launch(state, outcome->launch, error);
    if (awaits_later_launch(state))
        state->sms.count = launch_reader_block_count(outcome->reader);
    return ok;
}

static bool add_launches(grapher *state, ws_error *error) {
    const replay_setup *setup = state->setup;
    if (state->request->edges_alone) {
        bool ok = true;
        for (size_t launch = 0; ok && launch < setup->trace->launches.count; launch++)
            ok = !setup->selected[launch] || add_launch(state, launch, error);
        return ok;
    }
    // Unless L1 is kept, no launch affects where another's blocks run.
    replay_setup placing = *setup;
    placing.cold = !setup->keep_l1;
    replay_job job = {.pairs = &(policy_pair){.l1_only = true},
                      .pair_count = 1,
                      .observer = {.on_launch = on_launch, .on_request = on_request},
                      .on_outcome = on_outcome,
                      .context = state,
                      .notes = state->results};
    return replay(&placing, &job, error);
}

bool graph_analyze(const replay_setup *setup, const graph_request *request, results *r,
                   ws_error *error) {
    grapher state = {setup, request, r, graph_add_tables(r, request),
                     .graph = {setup->trace, .unit = request->unit}};
    memory_use_huge_pages();
    bool ok = add_launches(&state, error);
    const char *unit = graph_unit_names[request->unit];
    results_set(r, "graph_unit", "%s", unit);
    results_set(r, "graph_stores", "%s", request->with_stores ? "yes" : "no");
    results_note(r,
                 "An edge's weight is the number of distinct %s-byte %ss of global memory that "
                 "both blocks %s.%s",
                 number_plain(unit_bytes(setup->gpu, request->unit)).text, unit,
                 request->with_stores ? "load, store or update" : "load",
                 state.capped ? "" : " No cap was applied.");
    free(state.sms.items);
    return ok;
}
