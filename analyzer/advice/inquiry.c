#include "analyzer/advice/inquiry.h"

#include "analyzer/what_ifs/apply.h"
#include "analyzer/what_ifs/what_if.h"

typedef struct {
    const char *name, *parameters;
    unsigned faults;
} remedy;

static const remedy remedies[] = {
    {"flatten", "", 1 << UNEVEN_LOOP},
    {"soa", ":largest=4294967295", 1 << STRUCTURES | 1 << STRIDED_ACCESS},
    {"align", "", 1 << MISALIGNED_ACCESS},
    {"pad", "", 1 << PADDABLE_CONFLICTS},
};

typedef struct {
    const replay_setup *setup;
    const policy_pair *pair;
    inquiry *inquiry;
    launch_profile profile;
    number_map *finding_places; // from 1
    double *launch_costs;
    size_t *suspects_from; // by launch, and one more: where its suspects begin
    const remedy *remedy;  // on trial
} inquirer;

static double cost_of_launch(const launch_profile *p, const counters *replayed, double *by_site) {
    double cost = 0;
    for (const site_profile *s = p->ran.items; s < p->ran.items + p->ran.count; s++) {
        double own = cost_of(p->gpu, demand_of(s, replayed));
        cost += own;
        if (by_site)
            by_site[s->number] = own;
    }
    return cost;
}

static void add_to_finding(inquirer *v, suspect *s, size_t kernel) {
    inquiry *q = v->inquiry;
    uint64_t key = (s->first_pc * GOLDEN_RATIO + kernel) * GOLDEN_RATIO + s->evidence.fault;
    uint64_t *place = numbers_at(v->finding_places, key);
    if (*place) {
        evidence *sum = &q->findings.items[*place - 1].evidence;
        totals_add(&sum->totals, &s->evidence.totals);
        trip_counts_add(&sum->trips, &s->evidence.trips);
    } else {
        VECTOR_PUSH(q->findings, (finding){s->evidence, .kernel = kernel});
        *place = q->findings.count;
    }
    s->finding = *place - 1;
    finding *f = &q->findings.items[s->finding];
    f->saving = f->bound += s->bound;
    q->kernel_costs.items[kernel] += s->overtime;
}

static bool examine_launch(void *context, const launch_outcome *outcome, ws_error *error) {
    inquirer *v = context;
    inquiry *q = v->inquiry;
    launch_profile *p = &v->profile;
    profile_begin(p, outcome->launch);
    if (!profile_read(p, error) || !profile_loops(p, error))
        return false;
    size_t kernel = kernel_name_place(&q->kernels, p->trace, p->launch), first = q->suspects.count;
    if (kernel == q->kernel_costs.count)
        VECTOR_PUSH(q->kernel_costs, 0);
    v->launch_costs[p->launch] = cost_of_launch(p, outcome->pairs->rows, NULL);
    q->kernel_costs.items[kernel] += v->launch_costs[p->launch];
    find_suspects(p, outcome->pairs->rows, &q->suspects);
    for (size_t i = first; i < q->suspects.count; i++)
        add_to_finding(v, &q->suspects.items[i], kernel);
    v->suspects_from[p->launch + 1] = q->suspects.count;
    return true;
}

static bool is_on_trial(const inquirer *v, const suspect *s) {
    const finding *f = &v->inquiry->findings.items[s->finding];
    return v->remedy->faults >> f->evidence.fault & 1 && is_worthwhile(v->inquiry, f, f->bound);
}

// `allowed` may be NULL.
static bool mark_sites(void *context, size_t launch, bool *allowed) {
    const inquirer *v = context;
    bool any = false;
    for (size_t i = v->suspects_from[launch]; i < v->suspects_from[launch + 1]; i++) {
        const suspect *s = &v->inquiry->suspects.items[i];
        any |= is_on_trial(v, s);
        for (size_t k = 0; allowed && is_on_trial(v, s) && k < s->sites.count; k++)
            allowed[s->sites.items[k]] = true;
    }
    return any;
}

static double own_saving(const suspect *s, const double *costs) {
    double saving = s->cost;
    for (size_t k = 0; k < s->sites.count; k++)
        saving -= costs[s->sites.items[k]];
    return saving;
}

// A change also helps or harms other instructions. That is shared out by the suspects' costs.
static bool credit_launch(void *context, const launch_outcome *outcome, ws_error *error) {
    inquirer *v = context;
    profile_begin(&v->profile, outcome->launch);
    if (!profile_read(&v->profile, error))
        return false;
    double *costs = NEW(double, v->setup->trace->launches.items[outcome->launch].sites);
    double others = v->launch_costs[outcome->launch] -
                    cost_of_launch(&v->profile, outcome->pairs->rows, costs),
           on_trial = 0;
    const suspect *begin = v->inquiry->suspects.items + v->suspects_from[outcome->launch],
                  *end = v->inquiry->suspects.items + v->suspects_from[outcome->launch + 1];
    for (const suspect *s = begin; s < end; s++) {
        others -= is_on_trial(v, s) ? own_saving(s, costs) : 0;
        on_trial += is_on_trial(v, s) ? s->cost : 0;
    }
    for (const suspect *s = begin; s < end; s++)
        if (is_on_trial(v, s))
            v->inquiry->findings.items[s->finding].saving +=
                own_saving(s, costs) + others * s->cost / on_trial;
    free(costs);
    return true;
}

static bool replay_by_site(inquirer *v, const replay_setup *setup, results *notes,
                           bool (*on_outcome)(void *, const launch_outcome *, ws_error *),
                           ws_error *error) {
    v->profile = profile_of(setup->trace, setup->gpu, v->inquiry->arrays);
    replay_job job = {v->pair,       1, ROWS_BY_SITE, .on_outcome = on_outcome, .context = v,
                      .notes = notes};
    bool ok = replay(setup, &job, error);
    profile_free(&v->profile);
    return ok;
}

static void begin_trial(inquirer *v) {
    inquiry *q = v->inquiry;
    for (finding *f = q->findings.items; f < q->findings.items + q->findings.count; f++) {
        if (is_on_trial(v, f->first)) {
            f->saving = 0;
            f->remedy = v->remedy->name;
        }
    }
}

static bool replay_remedy(inquirer *v, const bool *launches, ws_error *error) {
    char *text = text_format("%s%s", v->remedy->name, v->remedy->parameters);
    choice what_if = {0};
    replay_setup setup = *v->setup;
    setup.selected = launches;
    what_if_request request = {&what_if, v->inquiry->arrays, mark_sites, .context = v};
    trace *changed = choice_parse(what_if_list(), text, &what_if, error)
                         ? what_if_apply(&setup, &request, error)
                         : NULL;
    setup.trace = changed;
    begin_trial(v);
    bool ok = changed && replay_by_site(v, &setup, NULL, credit_launch, error);
    trace_close(changed);
    choice_free(&what_if);
    free(text);
    return ok;
}

static bool try_remedy(inquirer *v, const remedy *r, ws_error *error) {
    size_t count = v->setup->trace->launches.count;
    bool *launches = NEW(bool, count), any = false;
    v->remedy = r;
    for (size_t launch = 0; launch < count; launch++)
        any |= launches[launch] = mark_sites(v, launch, NULL);
    bool ok = !any || replay_remedy(v, launches, error);
    free(launches);
    return ok;
}

bool inquire(const replay_setup *setup, const policy_pair *pair, results *notes, inquiry *q,
             ws_error *error) {
    size_t launches = setup->trace->launches.count;
    *q = (inquiry){.arrays = array_catalog_open(setup->trace, error)};
    inquirer v = {setup,
                  pair,
                  q,
                  .finding_places = kh_init(numbers),
                  .launch_costs = NEW(double, launches),
                  .suspects_from = NEW(size_t, launches + 1)};
    bool ok = q->arrays && replay_by_site(&v, setup, notes, examine_launch, error);
    for (size_t launch = 0; launch < launches; launch++)
        v.suspects_from[launch + 1] = MAX(v.suspects_from[launch + 1], v.suspects_from[launch]);
    for (size_t i = q->suspects.count; i--;)
        q->findings.items[q->suspects.items[i].finding].first = &q->suspects.items[i];
    for (size_t i = 0; ok && i < COUNT_OF(remedies); i++)
        ok = try_remedy(&v, &remedies[i], error);
    kh_destroy(numbers, v.finding_places);
    free(v.launch_costs);
    free(v.suspects_from);
    return ok;
}

void inquiry_free(inquiry *q) {
    for (size_t i = 0; i < q->suspects.count; i++)
        free(q->suspects.items[i].sites.items);
    free(q->suspects.items);
    free(q->findings.items);
    free(q->kernel_costs.items);
    kernel_names_free(&q->kernels);
    array_catalog_close(q->arrays);
}
