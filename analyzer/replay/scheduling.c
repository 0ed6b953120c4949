#include "analyzer/replay/scheduling.h"

#include "analyzer/footprint/memory_budget.h"
#include "analyzer/replay/machine.h"
#include "analyzer/sharing/weigh.h"
#include "analyzer/trace_notes.h"
#include "base/demangle.h"

// Tighter than for `graph`, since METIS is far slower than finding the edges.
enum { MOST_EDGES = 1 << 20, EDGES_PER_BLOCK = 16, MOST_PAIRS = 1 << 28 };
// What the mirrored graph, its parts and METIS take for each edge.
enum { EDGE_BYTES = 64 };

bool schedule_find_graph(const schedule_setup *setup, block_graph *graph, ws_error *error) {
    const machine *m = setup->context;
    uint64_t max_memory = m->setup->max_memory;
    sharing s;
    weighed_graph w = {0};
    sharing_rule loads = {m->setup->gpu->l1.cache.line, false, max_memory};
    weighing_rule limits = {.most_edges = MAX(MOST_EDGES, EDGES_PER_BLOCK * setup->blocks),
                            .most_pairs = MOST_PAIRS,
                            .chains_crowds = true,
                            .max_memory = max_memory / (EDGE_BYTES / sizeof(block_edge))};
    bool ok = sharing_find(setup->trace, &setup->launch, 1, loads, &s, error) &&
              (weigh_edges(&s, limits, &w, error) ||
               fail_over_budget(error, "divide the block graph", max_memory));
    if (ok)
        *graph = block_graph_mirror(&w.graph);
    if (w.max_sharers && m->context.job->notes)
        results_note(m->context.job->notes,
                     "A block graph was capped for scheduling: its most widely shared lines join "
                     "each of their blocks to the next alone, and not to all the others.");
    sharing_free(&s);
    block_graph_free(&w.graph);
    return ok;
}

// How a kernel's blocks may hear from one another; NULL if its instructions show no way.
static const char *risk_of(const trace_kernel *kernel) {
    bool polls = false, stores = false;
    for (const ws_site *site = kernel->sites.items;
         site < kernel->sites.items + kernel->sites.count; site++) {
        if (site->space != WS_GLOBAL)
            continue;
        if (site->kind == WS_ATOMIC)
            return "uses atomics";
        polls |= site->kind == WS_LOAD && site->hints & WS_HINT_BYPASS_L1 &&
                 !(site->hints & (WS_HINT_ASYNC | WS_HINT_BULK));
        stores |= site->kind == WS_STORE;
    }
    return polls && stores ? "has loads that go past L1, as volatile ones do" : NULL;
}

void schedule_note_risks(const replay_setup *setup, results *r) {
    const trace *t = setup->trace;
    if (!((const schedule *)setup->schedule->module)->rearranges)
        return;
    bool *seen = NEW(bool, t->kernels.count);
    for (size_t launch = 0; launch < t->launches.count; launch++) {
        uint32_t k = t->launches.items[launch].info.kernel;
        if (!setup->selected[launch] || seen[k])
            continue;
        seen[k] = true;
        const char *risk = risk_of(&t->kernels.items[k]);
        if (!risk)
            continue;
        char *name = short_name(t->kernels.items[k].name, NOTED_NAME_WIDTH);
        results_note(r,
                     "%s %s, so its addresses may depend on its schedule. Every schedule replays "
                     "the addresses that were recorded.",
                     name, risk);
        free(name);
    }
    free(seen);
}
