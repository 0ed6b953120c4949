// Counts each loop's trips, and decides which loops are uneven.
#include "analyzer/divergence/visits.h"

#include <omp.h>

// Evening out a loop must save one iteration in so many. A grid's last warp saves fewer.
enum { UNEVEN_ONE_IN = 100 };

typedef struct {
    const loop_list *loops;
    trip_counts *counts; // by thread, then loop
} trip_counter;

void loops_free(loop_list *loops) {
    for (size_t i = 0; i < loops->count; i++) {
        free(loops->items[i].roles.items);
        free(loops->items[i].role_of);
    }
    free(loops->items);
    *loops = (loop_list){0};
}

void trip_counts_add(trip_counts *sum, const trip_counts *more) {
    sum->longest = MAX(sum->longest, more->longest);
    sum->iterations += more->iterations;
    sum->trips += more->trips;
    sum->slots += more->slots;
    sum->even_iterations += more->even_iterations;
}

static void count_visit(void *context, int thread, const loop_visit *v) {
    const trip_counter *counter = context;
    trip_counts c = {0};
    for (size_t lane = 0; lane < WS_LANES; lane++) {
        c.longest = MAX(c.longest, v->trips[lane]);
        c.trips += v->trips[lane];
    }
    c.iterations = c.longest;
    c.slots = c.longest * lane_count(v->present);
    c.even_iterations =
        c.trips == c.slots ? c.longest : MIN(c.longest, divide_up(c.trips, v->width));
    size_t number = (size_t)(v->loop - counter->loops->items);
    trip_counts_add(&counter->counts[(size_t)thread * counter->loops->count + number], &c);
}

// Where every lane runs every instruction, the profile has the counts already.
static bool count_if_full(const launch_profile *p, loop *l) {
    uint64_t *runs = NEW(uint64_t, l->roles.count), most = 0;
    bool full = true;
    for (size_t i = l->first; i < l->end; i++) {
        const access_counts *c = &p->ran.items[i].totals.counts;
        uint64_t *own = &runs[l->role_of[i - l->first]];
        *own += c->requests + c->smem_requests;
        most = MAX(most, *own);
        full &= c->lanes + c->smem_lanes == (c->requests + c->smem_requests) * WS_LANES;
    }
    free(runs);
    if (full)
        l->counts = (trip_counts){.iterations = most,
                                  .trips = most * WS_LANES,
                                  .slots = most * WS_LANES,
                                  .even_iterations = most};
    return full;
}

static bool count_level(launch_profile *p, uint32_t height, ws_error *error) {
    size_t count = p->loops.count, threads = (size_t)omp_get_max_threads();
    bool *wanted = NEW(bool, count), any = false;
    for (size_t i = 0; i < count; i++) {
        loop *l = &p->loops.items[i];
        any |= wanted[i] = l->height == height && !l->collective && !count_if_full(p, l);
    }
    trip_counter counter = {&p->loops, NEW(trip_counts, threads * count)};
    visit_job job = {wanted, .on_visit = count_visit, .context = &counter};
    bool ok = !any || read_visits(p, &job, error);
    for (size_t i = 0; i < threads * count; i++)
        trip_counts_add(&p->loops.items[i % count].counts, &counter.counts[i]);
    free(counter.counts);
    free(wanted);
    return ok;
}

// In a nest, the inner loops are the uneven ones unless they explain less than half of the waiting.
static void choose_uneven(loop_list *loops) {
    for (loop *l = loops->items; l < loops->items + loops->count; l++) {
        uint64_t spare = spare_iterations(&l->counts), within = 0;
        for (const loop *inner = loops->items; inner < l; inner++)
            within += inner->uneven && loop_holds(l, inner) ? spare_iterations(&inner->counts) : 0;
        l->uneven = spare * UNEVEN_ONE_IN >= l->counts.iterations && spare > 2 * within;
        for (loop *inner = loops->items; l->uneven && inner < l; inner++)
            inner->uneven &= !loop_holds(l, inner);
    }
}

bool profile_loops(launch_profile *p, ws_error *error) {
    find_loops(p);
    if (!p->loops.count)
        return true;
    bool ok = true;
    for (uint32_t height = 0; ok && height < LOOP_LEVELS; height++)
        ok = count_level(p, height, error);
    choose_uneven(&p->loops);
    return ok;
}
