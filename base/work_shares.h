// Shares numbered jobs among threads so that, round after round, each job mostly stays with
// one thread, whose cache has its data. A thread that runs out helps the others.
#pragma once

#include "base/cpu_cache.h"

#include <stdatomic.h>

typedef struct {
    _Alignas(CPU_LINE_BYTES) atomic_uint taken;
} work_share;

typedef struct {
    uint32_t jobs, threads;
    bool backwards;
    work_share *shares;
} work_shares;

work_shares work_shares_new(uint32_t jobs, uint32_t threads);
void work_shares_free(work_shares *w);

// Begins a round, on one thread. Each goes the other way, since the last jobs are still cached.
void work_shares_begin(work_shares *w);

// The one that the same thread is likely to take next. `jobs` or more if there is none.
static inline uint32_t work_shares_job_after(const work_shares *w, uint32_t job) {
    return w->backwards ? job - 1 : job + 1;
}

// Every thread of the round calls this, or any one of them. It returns when no job is left to
// start.
typedef void shared_job(void *context, uint32_t job, int thread);
void work_shares_run(work_shares *w, int thread, shared_job *run, void *context);
