#include "analyzer/divergence/profile.h"

#include "analyzer/divergence/walk.h"
#include "base/cpu_cache.h"

#include <omp.h>

typedef struct {
    uint64_t warp;  // the last to run it, counted by this worker from 1
    uint32_t lanes; // of that warp, which ran it
    uint64_t back_from;
} site_flow;

typedef struct profile_worker {
    describer *describer;
    use_set uses;
    site_flow *flows; // by site
    uint64_t warps;
    work_spread spread;
    APART_FROM_OTHER_THREADS;
} profile_worker;

launch_profile profile_of(const trace *t, const gpu *g, array_catalog *arrays) {
    return (launch_profile){t, g, arrays,
                            .workers = NEW(profile_worker, (size_t)omp_get_max_threads())};
}

static void forget_launch(launch_profile *p) {
    for (int t = 0; t < omp_get_max_threads(); t++) {
        profile_worker *w = &p->workers[t];
        use_set_free(&w->uses);
        free(w->flows);
        *w = (profile_worker){.describer = w->describer};
    }
    use_set_free(&p->uses);
    loops_free(&p->loops);
    p->ran.count = 0;
    p->spread = (work_spread){0};
}

void profile_free(launch_profile *p) {
    forget_launch(p);
    for (int t = 0; t < omp_get_max_threads(); t++)
        if (p->workers[t].describer)
            describer_free(p->workers[t].describer);
    free(p->workers);
    free(p->ran.items);
    free(p->map.items);
}

void profile_begin(launch_profile *p, size_t launch) {
    forget_launch(p);
    p->launch = launch;
    p->info = &p->trace->launches.items[launch].info;
    p->sites = trace_kernel_of(p->trace, launch)->sites.items;
    p->site_count = p->trace->launches.items[launch].sites;
    p->uses = use_set_of(0);
    array_map_of_launch(p->arrays, launch, &p->map);
}

// A small launch wakes few threads, so each prepares itself.
ALWAYS_INLINE profile_worker *worker_of(launch_profile *p, int thread) {
    profile_worker *w = &p->workers[thread];
    if (UNLIKELY(!w->flows)) {
        w->describer = w->describer ? w->describer : describer_new(p->gpu);
        w->uses = use_set_of(p->site_count);
        w->flows = NEW(site_flow, p->site_count);
    }
    return w;
}

void profile_outcome(launch_profile *p, const request *q, const l1_outcome *outcomes) {
    if (q->site->kind != WS_LOAD)
        return;
    uint32_t found = 0, missed = 0;
    for (uint32_t i = 0; i < q->line_count; i++) {
        found |= outcomes[i].hits | outcomes[i].pending;
        missed |= outcomes[i].misses;
    }
    site_use *use = use_of(&worker_of(p, omp_get_thread_num())->uses, &p->map, q->site_number,
                           q->site, q->first_address);
    use->totals.outcomes[!missed ? HIT_FULLY : found ? HIT_PARTLY : MISSED_FULLY]++;
}

// Divergent branches also run out of order, so only a lane that repeats itself shows a loop.
ALWAYS_INLINE void follow_flow(const launch_profile *p, profile_worker *w, const record *last,
                               const record *r) {
    site_flow *flow = &w->flows[r->site];
    uint32_t earlier = flow->warp == w->warps ? flow->lanes : 0;
    if (earlier & r->mask & last->mask) {
        uint64_t from = p->sites[last->site].pc;
        if (from > p->sites[r->site].pc || last->site == r->site)
            flow->back_from = MAX(flow->back_from, from + 1);
    }
    flow->warp = w->warps;
    flow->lanes = earlier | r->mask;
}

static uint64_t read_warp(launch_profile *p, profile_worker *w, block_walk *walk, uint32_t warp) {
    uint64_t work = 0;
    record last = {0};
    w->warps++;
    FOR_EACH_RUN (run, walk, warp) {
        FOR_EACH_RECORD (r, run) {
            const ws_site *site = &p->sites[r->site];
            follow_flow(p, w, &last, r);
            last.site = r->site;
            last.mask = r->mask;
            if (site->kind == WS_BARRIER)
                continue;
            work++;
            use_count(use_of(&w->uses, &p->map, r->site, site, record_first_address(r)), r, site,
                      describe(w->describer, r, site), run->warp.block);
        }
    }
    return work;
}

static void add_spread(work_spread *sum, work_spread more) {
    *sum = (work_spread){sum->work + more.work, sum->blocks + more.blocks,
                         MAX(sum->busiest_block, more.busiest_block),
                         sum->warp_slots + more.warp_slots};
}

static void read_block(void *context, block_walk *walk) {
    profile_worker *w = worker_of(context, walk->thread);
    uint64_t work = 0, busiest = 0;
    for (uint32_t warp = 0; warp < walk->warps; warp++) {
        uint64_t own = read_warp(context, w, walk, warp);
        work += own;
        busiest = MAX(busiest, own);
    }
    add_spread(&w->spread, (work_spread){work, 1, work, busiest * walk->warps});
}

static int by_site(const void *left, const void *right) {
    const site_use *a = left, *b = right;
    return a->site != b->site ? ORDER_OF(a->site, b->site) : ORDER_OF(a->array, b->array);
}

static int by_pc(const void *left, const void *right) {
    const site_profile *a = left, *b = right;
    return a->site->pc != b->site->pc ? ORDER_OF(a->site->pc, b->site->pc)
                                      : ORDER_OF(a->number, b->number);
}

static void merge_workers(launch_profile *p, site_flow *flows) {
    for (int t = 0; t < omp_get_max_threads(); t++) {
        profile_worker *w = &p->workers[t];
        add_spread(&p->spread, w->spread);
        for (size_t i = 0; i < w->uses.uses.count; i++) {
            site_use *use = &w->uses.uses.items[i];
            size_t place = use_place(&p->uses, use->site, use->array);
            use_merge(&p->uses.uses.items[place], use);
        }
        for (size_t site = 0; w->flows && site < p->site_count; site++) {
            flows[site].lanes |= w->flows[site].lanes;
            flows[site].back_from = MAX(flows[site].back_from, w->flows[site].back_from);
        }
    }
    VECTOR_SORT(p->uses.uses, by_site);
}

static void list_sites(launch_profile *p, const site_flow *flows) {
    size_t next = 0;
    for (uint32_t site = 0; site < p->site_count; site++) {
        site_profile s = {&p->sites[site], site, .back_from = flows[site].back_from};
        for (; next < p->uses.uses.count && p->uses.uses.items[next].site == site; next++) {
            site_use *use = &p->uses.uses.items[next];
            use_settle(use);
            s.uses = use - s.use_count++;
            totals_add(&s.totals, &use->totals);
            if (!s.use || use->totals.counts.requests > s.use->totals.counts.requests)
                s.use = use;
        }
        if (flows[site].lanes)
            VECTOR_PUSH(p->ran, s);
    }
    VECTOR_SORT(p->ran, by_pc);
}

static int by_address(const void *left, const void *right) {
    const site_profile *a = *(site_profile *const *)left, *b = *(site_profile *const *)right;
    return a->site->space != b->site->space ? ORDER_OF(a->site->space, b->site->space)
                                            : ORDER_OF(a->use->lowest, b->use->lowest);
}

static void join_stretches(site_profile **sites, size_t count, uint64_t number) {
    for (size_t first = 0, end; first < count; first = end) {
        storage stretch = {number++, sites[first]->use->lowest, 0};
        for (end = first; end < count && sites[end]->site->space == sites[first]->site->space &&
                          (end == first || sites[end]->use->lowest < stretch.end);
             end++)
            stretch.end = MAX(stretch.end, sites[end]->use->highest + sites[end]->site->width);
        for (size_t i = first; i < end; i++)
            sites[i]->storage = stretch;
    }
}

static void find_storage(launch_profile *p) {
    VECTOR(site_profile *) unnamed = {0};
    for (site_profile *s = p->ran.items; s < p->ran.items + p->ran.count; s++) {
        if (s->use && s->use->array == NO_ARRAY) {
            VECTOR_PUSH(unnamed, s);
        } else if (s->use) {
            array_range range =
                array_range_at(&p->map, record_first_address(&s->use->sample.packed));
            s->storage = (storage){range.array, range.begin, range.end};
        }
    }
    VECTOR_SORT(unnamed, by_address);
    join_stretches(unnamed.items, unnamed.count, array_count(p->arrays));
    free(unnamed.items);
}

bool profile_read(launch_profile *p, ws_error *error) {
    if (!launch_walk(p->trace, p->launch, true, read_block, p, error))
        return false;
    site_flow *flows = NEW(site_flow, p->site_count);
    merge_workers(p, flows);
    list_sites(p, flows);
    find_storage(p);
    free(flows);
    return true;
}
