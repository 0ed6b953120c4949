#include "analyzer/divergence/survey.h"

#include "analyzer/divergence/names.h"

typedef struct {
    survey *survey;
    launch_profile profile;
    bool selected;
    number_map *use_places; // from 1, by a site's place and the array
    number_map *site_places, *loop_places;
} surveyor;

void survey_row_add(survey_row *sum, const survey_row *more) {
    totals_add(&sum->totals, &more->totals);
    trip_counts_add(&sum->trips, &more->trips);
    sum->group.count += more->group.count;
    sum->local_sectors += more->local_sectors;
    sum->work += more->work;
    sum->warp_slots += more->warp_slots;
    sum->block_slots += more->block_slots;
}

static void begin_launch(void *context, const launch_start *start) {
    surveyor *v = context;
    if ((v->selected = start->selected))
        profile_begin(&v->profile, start->launch);
}

static void watch_request(void *context, const request *q, const l1_outcome *outcomes) {
    surveyor *v = context;
    if (v->selected)
        profile_outcome(&v->profile, q, outcomes);
}

static uint32_t array_row(const launch_profile *p, const site_use *use) {
    ws_space space = p->sites[use->site].space;
    return space == WS_GLOBAL  ? use->array
           : space == WS_LOCAL ? LOCAL_MEMORY_ROW(p->arrays)
                               : SMEM_ROW(p->arrays);
}

static void add_use(surveyor *v, survey_row *launch, const site_use *use) {
    const launch_profile *p = &v->profile;
    const ws_site *site = &p->sites[use->site];
    if (!site_is_counted(site))
        return;
    survey_row row = {{p->launch, launch->group.kernel, site, .number = array_row(p, use)},
                      launch->kernel,
                      use->totals,
                      .local_sectors = site->space == WS_LOCAL ? use->totals.counts.sectors : 0};
    survey_row_add(launch, &row);
    uint64_t *site_place = numbers_at(v->site_places, (uint64_t)p->info->kernel << 32 | use->site);
    *site_place = *site_place ? *site_place : kh_size(v->site_places);
    uint64_t *place = numbers_at(v->use_places, *site_place << 32 | use->array);
    row_list *uses = &v->survey->uses;
    if (*place) {
        survey_row_add(&uses->items[*place - 1], &row);
    } else {
        VECTOR_PUSH(*uses, row);
        *place = uses->count;
    }
}

static bool counts_for_launch(const loop_list *loops, const loop *l) {
    for (const loop *outer = l + 1; outer < loops->items + loops->count; outer++)
        if (outer->uneven && loop_holds(outer, l))
            return false;
    return l->uneven || l->height == 0;
}

static void add_loop(surveyor *v, survey_row *launch, const loop *l) {
    const launch_profile *p = &v->profile;
    if (!l->counts.iterations || !counts_for_launch(&p->loops, l))
        return;
    trip_counts_add(&launch->trips, &l->counts);
    const ws_site *head = p->ran.items[l->first].site;
    uint64_t *place = numbers_at(v->loop_places, head->pc * GOLDEN_RATIO + launch->kernel);
    if (!*place) {
        VECTOR_PUSH(v->survey->loops,
                    (survey_loop){.group = {p->launch, launch->group.kernel, head}});
        *place = v->survey->loops.count;
    }
    survey_loop *sum = &v->survey->loops.items[*place - 1];
    sum->last_pc = MAX(sum->last_pc, p->ran.items[l->end - 1].site->pc);
    sum->copies = MAX(sum->copies, l->copies);
    sum->uneven |= l->uneven;
    trip_counts_add(&sum->counts, &l->counts);
}

static void put_histogram(table *out, size_t launch, uint64_t pc, count_list *requests,
                          count_list *all) {
    count_list_merge(all, requests);
    for (size_t size = 0; size < requests->count; size++) {
        uint64_t cells[] = {launch + 1, pc, size, requests->items[size]};
        for (size_t i = 0; requests->items[size] && i < COUNT_OF(cells); i++)
            table_put_count(out, cells[i]);
    }
    requests->count = 0;
}

static void put_histograms(survey *s, const launch_profile *p) {
    count_list sectors = {0}, lines = {0};
    for (size_t i = 0; i < p->ran.count; i++) {
        const site_profile *site = &p->ran.items[i];
        for (size_t k = 0; site->site->space == WS_GLOBAL && k < site->use_count; k++) {
            count_list_merge(&sectors, &site->uses[k].by_sectors);
            count_list_merge(&lines, &site->uses[k].by_lines);
        }
        uint64_t pc = site_pc(site->site, p->info);
        if (i + 1 < p->ran.count && site_pc(site[1].site, p->info) == pc)
            continue;
        put_histogram(s->sectors, p->launch, pc, &sectors, &s->by_sectors);
        put_histogram(s->lines, p->launch, pc, &lines, &s->by_lines);
    }
    free(sectors.items);
    free(lines.items);
}

static bool end_launch(void *context, const launch_outcome *outcome, ws_error *error) {
    surveyor *v = context;
    survey *s = v->survey;
    launch_profile *p = &v->profile;
    if (!profile_read(p, error) || !profile_loops(p, error))
        return false;
    size_t kernel = kernel_name_place(&s->names.kernels, p->trace, outcome->launch);
    survey_row launch = {{outcome->launch, s->names.kernels.names.items[kernel], .count = 1},
                         kernel,
                         .work = p->spread.work,
                         .warp_slots = p->spread.warp_slots,
                         .block_slots = p->spread.blocks * p->spread.busiest_block};
    for (size_t i = 0; i < p->uses.uses.count; i++)
        add_use(v, &launch, &p->uses.uses.items[i]);
    for (size_t i = 0; i < p->loops.count; i++)
        add_loop(v, &launch, &p->loops.items[i]);
    put_histograms(s, p);
    VECTOR_PUSH(s->launches, launch);
    return true;
}

bool survey_run(const replay_setup *setup, const choice *policy, results *notes, survey *s,
                ws_error *error) {
    s->names.trace = setup->trace;
    if (!(s->names.arrays = array_catalog_open(setup->trace, error)))
        return false;
    surveyor v = {s,
                  profile_of(setup->trace, setup->gpu, s->names.arrays),
                  false,
                  kh_init(numbers),
                  kh_init(numbers),
                  kh_init(numbers)};
    replay_job job = {&(policy_pair){policy, .l1_only = true},
                      1,
                      .observer = {begin_launch, watch_request},
                      .on_outcome = end_launch,
                      .context = &v,
                      .notes = notes};
    replay_setup l1_setup = *setup;
    l1_setup.cold = !setup->keep_l1; // earlier launches leave nothing in L1, and can be skipped
    bool ok = replay(&l1_setup, &job, error);
    profile_free(&v.profile);
    kh_destroy(numbers, v.use_places);
    kh_destroy(numbers, v.site_places);
    kh_destroy(numbers, v.loop_places);
    return ok;
}

void survey_free(survey *s) {
    tally_free(&s->names);
    void *lists[] = {s->launches.items, s->uses.items, s->loops.items, s->by_sectors.items,
                     s->by_lines.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
}
