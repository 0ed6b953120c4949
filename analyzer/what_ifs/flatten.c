#include "analyzer/what_ifs/rounds.h"

#include <omp.h>

typedef struct {
    rewrite *job;
    loop_round *rounds; // by thread
    _Atomic uint64_t iterations;
} flattener;

static void deal_out(void *context, int thread, const loop_visit *visit) {
    flattener *f = context;
    loop_round *round = &f->rounds[thread];
    uint64_t dealt = 0;
    for (size_t lane = 0; lane < WS_LANES; lane++) {
        const lane_access_list *list = &visit->accesses[lane];
        const lane_access *next = list->items;
        for (uint32_t trip = 0; trip < visit->trips[lane]; trip++) {
            next = round_take(round, (uint32_t)(dealt % visit->width), next,
                              list->items + list->count);
            if (++dealt % visit->width == 0)
                round_write(round, f->job, thread, visit->loop, &visit->warp, visit->time);
        }
    }
    round_write(round, f->job, thread, visit->loop, &visit->warp, visit->time);
    f->iterations += divide_up(dealt, visit->width);
}

static void keep_record(void *context, int thread, const ws_warp *warp, const record *r) {
    rewrite_put(((flattener *)context)->job, thread, warp, r);
}

static bool write_flat(rewrite *job, void *loops, ws_error *error) {
    size_t threads = (size_t)omp_get_max_threads();
    flattener f = {job, NEW(loop_round, threads), 0};
    bool ok =
        read_visits(job->profile, &(visit_job){loops, false, deal_out, keep_record, &f}, error);
    job->new_iterations = f.iterations;
    for (size_t t = 0; t < threads; t++)
        free(f.rounds[t].items);
    free(f.rounds);
    return ok;
}

static const what_if flatten = {
    .description = {.name = "flatten",
                    .summary = "Deals each warp's iterations of an uneven loop out across its "
                               "lanes, in order of lane and then iteration"},
    .assumptions = "iterations are taken to be independent, and trip counts known on entry. "
                   "Finding each iteration's owner and combining the results are free.",
    .needs_loops = true,
    .plan = plan_uneven_loops,
    .write = write_flat,
};
REGISTER(what_ifs, flatten);
