#include "base/work_shares.h"

work_shares work_shares_new(uint32_t jobs, uint32_t threads) {
    return (work_shares){jobs, threads, true, NEW_ALIGNED(work_share, threads)};
}

void work_shares_free(work_shares *w) {
    free(w->shares);
}

void work_shares_begin(work_shares *w) {
    w->backwards = !w->backwards;
    for (uint32_t i = 0; i < w->threads; i++)
        atomic_store_explicit(&w->shares[i].taken, 0, memory_order_relaxed);
}

void work_shares_run(work_shares *w, int thread, shared_job *run, void *context) {
    for (uint32_t helped = 0; helped < w->threads; helped++) {
        uint32_t owner = ((uint32_t)thread + helped) % w->threads;
        uint32_t first = owner * w->jobs / w->threads, end = (owner + 1) * w->jobs / w->threads;
        atomic_uint *taken = &w->shares[owner].taken;
        for (uint32_t place = 0;
             atomic_load_explicit(taken, memory_order_relaxed) < end - first &&
             (place = atomic_fetch_add_explicit(taken, 1, memory_order_relaxed)) < end - first;)
            run(context, w->backwards ? end - 1 - place : first + place, thread);
    }
}
