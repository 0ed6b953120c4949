#include "cli/report_analyses.h"

#include "analyzer/advice/advise.h"
#include "analyzer/counts/analyze.h"
#include "analyzer/divergence/divergence.h"
#include "analyzer/graph/graph.h"
#include "analyzer/locality/locality.h"
#include "analyzer/source_table.h"
#include "plots/report/page.h"
#include "policies/policy.h"

#include <fnmatch.h>

static void blank_beyond_l1(table *t, const char *policy_with_l2) {
    for (size_t at = 0; at < t->columns.count; at++) {
        const column *c = &t->columns.items[at];
        if (c->type == COLUMN_TEXT ||
            fnmatch("@(l2_*|dram_*|est_cycles)", c->name, FNM_EXTMATCH) != 0)
            continue;
        for (size_t row = 0; row < table_rows(t); row++)
            if (strcmp(table_text(t, row, "policy"), policy_with_l2) != 0)
                t->cells.items[row * t->columns.count + at].count = BLANK_COUNT;
    }
}

// The policy in use comes first, since the page measures the others against it. They get no L2,
// which would take a third of the whole report's time.
static bool compare_policies(const scenario *all, const policy_pair *in_use, results *r,
                             ws_error *error) {
    const char *own = l1_policy_text(all->setup.gpu, in_use);
    choice choices[COUNT_OF(usual_policies)] = {0};
    policy_pair pairs[COUNT_OF(usual_policies) + 1] = {*in_use};
    size_t count = 1;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(usual_policies); i++) {
        if (strcmp(usual_policies[i], own) == 0)
            continue;
        ok = policy_parse(usual_policies[i], &choices[i], error);
        pairs[count++] = (policy_pair){.l1 = &choices[i], .l1_only = true};
    }
    ok = ok && compare(all, 1, pairs, count, BY_KERNEL, r, error);
    if (ok)
        blank_beyond_l1(results_table(r, "compare"), own);
    for (size_t i = 0; i < COUNT_OF(usual_policies); i++)
        choice_free(&choices[i]);
    return ok;
}

static bool analyze_all(const scenario *all, const policy_pair *pair, results *r, ws_error *error) {
    source_table_add(all->setup.trace, all->setup.selected, PAGE_SOURCE_CONTEXT, r);
    return analyze(all, pair, BY_PC, r, error) && analyze(all, pair, BY_ARRAY, r, error) &&
           compare_policies(all, pair, r, error) && divergence(&all->setup, pair->l1, r, error) &&
           advise(&all->setup, pair, r, error);
}

static bool analyze_drawn(const scenario *drawn, const policy_pair *pair, results *r,
                          ws_error *error) {
    return analyze(drawn, pair, BY_SM, r, error) && analyze(drawn, pair, BY_TIME, r, error) &&
           locality(&drawn->setup, pair, (locality_options){0}, r, error) &&
           graph_analyze(&drawn->setup, &(graph_request){0}, r, error);
}

bool report_analyses(study *s, ws_error *error) {
    policy_pair pair = model_policies(&s->model);
    scenario all = {s->setup, NULL}, drawn = all;
    if (!analyze(&all, &pair, BY_LAUNCH, s->results, error))
        return false;
    // What only a figure shows is worked out only for the launches that get figures.
    bool *chosen = NEW(bool, s->trace->launches.count);
    page_choose_launches(s->results, chosen);
    drawn.setup.selected = chosen;
    if (memcmp(chosen, s->selected, s->trace->launches.count) != 0)
        results_note(
            s->results,
            "Locality, the block graph, SM balance and miss rates over time cover only the "
            "costliest launch of each of the costliest kernels. All else covers every launch.");
    bool ok = analyze_all(&all, &pair, s->results, error) &&
              analyze_drawn(&drawn, &pair, s->results, error);
    free(chosen);
    return ok;
}
