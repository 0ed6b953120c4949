// Lanes may leave a loop early and run on without the others, so a visit lasts until a lane that
// has left comes back. Records from outside the loop wait until then.
#include "analyzer/divergence/visits.h"

#include "analyzer/divergence/walk.h"

#include <omp.h>

enum { MOST_HELD = 1 << 20 }; // accesses and words: a longer visit is cut into several

typedef struct {
    const loop *loop; // NULL outside those wanted
    uint32_t role;
} membership;

typedef struct {
    uint32_t runs[WS_LANES];
    uint32_t next_iteration[WS_LANES];
} role_state;

typedef struct {
    loop_visit visit;
    uint32_t inside, left; // lanes
    size_t held;
    VECTOR(role_state) roles;
    count_list waiting; // records
    int thread;
} gatherer;

typedef struct {
    const launch_profile *profile;
    const visit_job *job;
    membership *members; // by site
    gatherer *gatherers; // by thread
} visit_reader;

static int by_iteration(const void *left, const void *right) {
    const lane_access *a = left, *b = right;
    return a->iteration != b->iteration ? ORDER_OF(a->iteration, b->iteration)
                                        : ORDER_OF(a->role, b->role);
}

// An unrolled body runs ahead with some roles, which puts others too late: this pulls them back.
static void settle_iterations(gatherer *g, uint64_t lane) {
    lane_access_list *list = &g->visit.accesses[lane];
    for (size_t role = 0; role < g->roles.count; role++)
        g->roles.items[role].next_iteration[lane] = g->visit.trips[lane];
    bool sorted = true;
    for (size_t i = list->count; i--;) {
        lane_access *a = &list->items[i];
        uint32_t *next = &g->roles.items[a->role].next_iteration[lane];
        *next = a->iteration = MIN(a->iteration, *next - 1);
        sorted &= i + 1 == list->count || by_iteration(a, a + 1) < 0;
    }
    if (!sorted)
        VECTOR_SORT(*list, by_iteration);
}

static void end_visit(const visit_job *job, gatherer *g) {
    if (!g->visit.loop)
        return;
    FOR_EACH_BIT (lane, job->on_record ? g->inside : 0)
        settle_iterations(g, lane);
    job->on_visit(job->context, g->thread, &g->visit);
    for (size_t at = 0; job->on_record && at < g->waiting.count;) {
        const record *r = (const record *)(g->waiting.items + at);
        job->on_record(job->context, g->thread, &g->visit.warp, r);
        at += r->words;
    }
    FOR_EACH_BIT (lane, g->inside)
        g->visit.accesses[lane].count = g->visit.trips[lane] = 0;
    g->visit.loop = NULL;
    g->held = g->waiting.count = g->inside = g->left = 0;
}

static void begin_visit(gatherer *g, const loop *l, const record *r) {
    g->visit.loop = l;
    g->visit.time = record_time(r);
    g->roles.count = 0;
    VECTOR_COVER(g->roles, l->roles.count);
}

// An access that some iterations skip belongs to the latest that its lane has reached.
static void keep_accesses(gatherer *g, const record *r, uint32_t role) {
    uint64_t scratch[WS_LANES] = {0};
    const uint64_t *address = record_addresses(r, scratch);
    FOR_EACH_BIT (lane, r->mask) {
        uint32_t *next = &g->roles.items[role].next_iteration[lane];
        *next = MAX(*next + 1, g->visit.trips[lane]);
        VECTOR_PUSH(g->visit.accesses[lane], (lane_access){*address++, *next - 1, role});
    }
}

static void take_member(const visit_job *job, gatherer *g, const record *r, membership m) {
    if (m.loop != g->visit.loop || r->mask & g->left) {
        end_visit(job, g);
        begin_visit(g, m.loop, r);
    }
    g->inside |= r->mask;
    uint32_t *runs = g->roles.items[m.role].runs;
    FOR_EACH_BIT (lane, r->mask) {
        runs[lane]++;
        g->visit.trips[lane] = MAX(g->visit.trips[lane], runs[lane]);
        g->held++;
    }
    if (job->on_record)
        keep_accesses(g, r, m.role);
}

static void take_other(const visit_job *job, gatherer *g, const record *r) {
    g->left |= r->mask & g->inside;
    g->held += g->visit.loop ? r->words : 0;
    if (job->on_record && g->visit.loop) {
        append_record(&g->waiting, r);
    } else if (job->on_record) {
        job->on_record(job->context, g->thread, &g->visit.warp, r);
    }
}

static void read_block(void *context, block_walk *walk) {
    const visit_reader *reader = context;
    gatherer *g = &reader->gatherers[walk->thread];
    g->thread = walk->thread;
    for (uint32_t warp = 0; warp < walk->warps; warp++) {
        g->visit.width =
            MIN(launch_block_threads(reader->profile->info) - warp * WS_LANES, WS_LANES);
        g->visit.present = 0;
        FOR_EACH_RUN (run, walk, warp) {
            g->visit.warp = run->warp;
            FOR_EACH_RECORD (r, run) {
                if (reader->members[r->site].loop)
                    take_member(reader->job, g, r, reader->members[r->site]);
                else
                    take_other(reader->job, g, r);
                g->visit.present |= r->mask;
                if (g->held > MOST_HELD)
                    end_visit(reader->job, g);
            }
        }
        end_visit(reader->job, g);
    }
}

bool read_visits(const launch_profile *p, const visit_job *job, ws_error *error) {
    size_t threads = (size_t)omp_get_max_threads();
    visit_reader reader = {p, job, NEW(membership, p->site_count), NEW(gatherer, threads)};
    for (size_t k = 0; k < p->loops.count; k++) {
        const loop *l = &p->loops.items[k];
        for (size_t i = l->first; job->wanted[k] && i < l->end; i++)
            reader.members[p->ran.items[i].number] = (membership){l, l->role_of[i - l->first]};
    }
    bool ok = launch_walk(p->trace, p->launch, !job->serial, read_block, &reader, error);
    for (gatherer *g = reader.gatherers; g < reader.gatherers + threads; g++) {
        for (size_t lane = 0; lane < WS_LANES; lane++)
            free(g->visit.accesses[lane].items);
        free(g->roles.items);
        free(g->waiting.items);
    }
    free(reader.gatherers);
    free(reader.members);
    return ok;
}
