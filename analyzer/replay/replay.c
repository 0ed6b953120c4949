// Plans the passes of a replay: which hierarchies there are, and what their policies must be told.
#include "analyzer/replay/machine.h"
#include "analyzer/replay/scheduling.h"
#include "policies/policy.h"

typedef struct {
    const replay_setup *setup;
    const replay_job *job;
    choice own_l1, own_l2, lru;
    pc_survey survey;
    VECTOR(hierarchy_plan) plans;
    size_t *plan_of_pair;
    future *l1_futures; // by SM: all L1s see the same accesses
} planner;

static bool same_policy(const choice *a, const choice *b) {
    bool same = a->module == b->module && (!a->pcs || strcmp(a->pcs, b->pcs) == 0);
    for (size_t i = 0; i < WS_MAX_PARAMETERS; i++)
        same &= a->values[i] == b->values[i];
    return same;
}

static uint32_t flags_of(const choice *policy) {
    return policy ? ((const ws_policy *)policy->module)->flags : 0;
}

// The pace-setting hierarchy serves the first pair that has its L1.
static void plan_hierarchies(planner *p) {
    VECTOR_PUSH(p->plans, (hierarchy_plan){.l1.policy = &p->own_l1});
    bool first_is_taken = false;
    for (size_t i = 0; i < p->job->pair_count; i++) {
        const policy_pair *pair = &p->job->pairs[i];
        hierarchy_plan plan = {.l1.policy = pair->l1 ? pair->l1 : &p->own_l1};
        if (!pair->l1_only && p->setup->gpu->l2.cache.size)
            plan.l2.policy = pair->l2 ? pair->l2 : &p->own_l2;
        if (!first_is_taken && same_policy(plan.l1.policy, &p->own_l1)) {
            p->plans.items[p->plan_of_pair[i] = 0] = plan;
            first_is_taken = true;
        } else {
            p->plan_of_pair[i] = p->plans.count;
            VECTOR_PUSH(p->plans, plan);
        }
    }
}

static uint32_t fewest_l1_ways(const replay_setup *setup) {
    uint32_t fewest = UINT32_MAX;
    for (size_t i = 0; i < setup->trace->launches.count; i++) {
        uint64_t bytes = occupancy_of(setup->gpu, &setup->trace->launches.items[i].info).l1_bytes;
        if (bytes)
            fewest = MIN(fewest, level_shape(&setup->gpu->l1.cache, bytes).ways);
    }
    return fewest;
}

static bool fits_pool(const gpu_level *level) {
    return level->size / level->line <= POOL_MOST_LINES;
}

static bool prepare_level(planner *p, level_plan *level, bool is_l2, ws_error *error) {
    const replay_setup *setup = p->setup;
    const gpu *g = setup->gpu;
    const choice *policy = level->policy;
    if (is_bound(policy))
        return FAIL(error,
                    "bound is a calculation of L1's load misses, for --policy in analyze, compare "
                    "and sweep. No cache can follow it: the nearest that one can is belady");
    if (flags_of(policy) & WS_NEEDS_TWO_WAYS &&
        (is_l2 ? level_shape(&g->l2.cache, g->l2.cache.size / g->l2.partitions).ways
               : fewest_l1_ways(setup)) < 2)
        return FAIL(error, "the policy %s needs at least two ways, and %s.ways is 1", policy->text,
                    is_l2 ? "l2" : "l1");
    if (flags_of(policy) & WS_POOLED && (is_l2 || !fits_pool(&g->l1.cache)))
        return FAIL(error, "the policy %s is only for an L1 of at most %d lines", policy->text,
                    POOL_MOST_LINES);
    if (!policy || !policy->pcs)
        return true;
    if (!(level->marks = pcs_select(&p->survey, policy->pcs, error)))
        return FAIL_IN(error, "%s", ((const ws_description *)policy->module)->name);
    if (p->job->notes && strcmp(policy->pcs, "all") != 0) {
        char *subject = text_format("The PCs of %s%s", policy->text, is_l2 ? " at L2" : "");
        pcs_note(setup->trace, setup->selected, level->marks, subject,
                 flags_of(policy) & WS_NEEDS_TWO_WAYS, p->job->notes);
        free(subject);
    }
    return true;
}

static bool look_ahead(const planner *p, const hierarchy_plan *plans, size_t count,
                       ws_error *error) {
    return machine_run(p->setup, &(replay_job){0},
                       &(pass_plan){plans, count, NULL, "Looking ahead"}, error);
}

static bool record_l1_futures(planner *p, ws_error *error) {
    size_t sms = p->setup->gpu->sms;
    hierarchy_plan recorder = {.l1 = p->plans.items[0].l1};
    for (size_t h = 0; h < p->plans.count; h++) {
        level_plan *l1 = &p->plans.items[h].l1;
        if (!(flags_of(l1->policy) & WS_NEEDS_NEXT_USE))
            continue;
        if (h == 0)
            return FAIL(error,
                        "l1.policy fixes the order of accesses, so it cannot be one that "
                        "knows the future: give %s with --policy",
                        l1->policy->text);
        l1->futures = p->l1_futures = p->l1_futures ? p->l1_futures : NEW(future, sms);
    }
    recorder.l1.futures = p->l1_futures;
    recorder.l1.records_future = true;
    return !p->l1_futures || look_ahead(p, &recorder, 1, error);
}

// What reaches L2 depends on the L1 above it, so each hierarchy has futures of its own.
static bool record_l2_futures(planner *p, ws_error *error) {
    VECTOR(hierarchy_plan) recorders = {0};
    VECTOR_PUSH(recorders, (hierarchy_plan){.l1 = p->plans.items[0].l1});
    bool any = false;
    for (size_t h = 0; h < p->plans.count; h++) {
        hierarchy_plan *plan = &p->plans.items[h];
        if (!(flags_of(plan->l2.policy) & WS_NEEDS_NEXT_USE))
            continue;
        any = true;
        plan->l2.futures = NEW(future, MAX_L2_SLICES);
        recorders.count -= h == 0;
        VECTOR_PUSH(recorders, (hierarchy_plan){plan->l1, {&p->lru, NULL, plan->l2.futures, true}});
    }
    bool ok = !any || look_ahead(p, recorders.items, recorders.count, error);
    free(recorders.items);
    return ok;
}

static void free_futures(future *futures, size_t count) {
    for (size_t i = 0; futures && i < count; i++)
        future_free(&futures[i]);
    free(futures);
}

static void free_planner(planner *p) {
    for (size_t h = 0; h < p->plans.count; h++) {
        pcs_free(p->setup->trace, p->plans.items[h].l1.marks);
        pcs_free(p->setup->trace, p->plans.items[h].l2.marks);
        free_futures(p->plans.items[h].l2.futures, MAX_L2_SLICES);
    }
    free_futures(p->l1_futures, p->setup->gpu->sms);
    pc_survey_free(&p->survey);
    choice_free(&p->own_l1);
    choice_free(&p->own_l2);
    choice_free(&p->lru);
    free(p->plan_of_pair);
    free(p->plans.items);
}

bool replay(const replay_setup *setup, const replay_job *job, ws_error *error) {
    const gpu *g = setup->gpu;
    memory_use_huge_pages();
    if (job->notes)
        schedule_note_risks(setup, job->notes);
    planner p = {
        .setup = setup,
        .job = job,
        .survey = {setup->trace, line_layout_of(g->l1.cache.line, g->l1.cache.sector),
                   setup->max_memory, NULL},
        .plan_of_pair = NEW(size_t, job->pair_count),
    };
    bool ok =
        (policy_parse(g->l1.cache.policy.text, &p.own_l1, error) || FAIL_IN(error, "l1.policy")) &&
        (policy_parse(g->l2.cache.policy.text, &p.own_l2, error) || FAIL_IN(error, "l2.policy")) &&
        policy_parse("lru", &p.lru, error);
    if (ok)
        plan_hierarchies(&p);
    for (size_t h = 0; ok && h < p.plans.count; h++)
        ok = prepare_level(&p, &p.plans.items[h].l1, false, error) &&
             prepare_level(&p, &p.plans.items[h].l2, true, error);
    ok =
        ok && record_l1_futures(&p, error) && record_l2_futures(&p, error) &&
        machine_run(setup, job,
                    &(pass_plan){p.plans.items, p.plans.count, p.plan_of_pair, "Replaying"}, error);
    free_planner(&p);
    return ok;
}
