#include "analyzer/what_ifs/rounds.h"

#include "analyzer/divergence/names.h"

void *plan_uneven_loops(rewrite *job) {
    const launch_profile *p = job->profile;
    bool *wanted = NULL;
    for (size_t i = 0; i < p->loops.count; i++) {
        const site_profile *head = &p->ran.items[p->loops.items[i].first];
        if (!p->loops.items[i].uneven || !job->allowed[head->number])
            continue;
        wanted = wanted ? wanted : NEW(bool, p->loops.count);
        wanted[i] = true;
        job->iterations += p->loops.items[i].counts.iterations;
        rewrite_tell(job, "the loop at %s", site_place(head->site, p->info).text);
    }
    return wanted;
}

const lane_access *round_take(loop_round *round, uint32_t lane, const lane_access *next,
                              const lane_access *end) {
    for (uint32_t iteration = next->iteration; next < end && next->iteration == iteration; next++) {
        VECTOR_COVER(*round, (size_t)next->role + 1);
        round->items[next->role].mask |= 1U << lane;
        round->items[next->role].address[lane] = next->address;
    }
    return next;
}

void round_write(loop_round *round, rewrite *job, int thread, const loop *l, const ws_warp *warp,
                 uint64_t time) {
    for (size_t role = 0; role < round->count; role++) {
        ws_record *r = &round->items[role];
        if (!r->mask)
            continue;
        const site_profile *site = &job->profile->ran.items[l->roles.items[role]];
        r->site = site->number;
        r->gap = site->use->sample.packed.gap;
        r->time = time;
        rewrite_put_full(job, thread, warp, r);
        r->mask = 0;
    }
}
