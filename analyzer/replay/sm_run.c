// An SM issues its warps' records, one at a time. Compiled for each instruction set.
//
// A request takes a cycle for each line or shared-memory wavefront. A trace does not say which
// loads depend on which, so the code's layout decides: a warp issues a group of loads at once, and
// waits for them all before its next record. It waits for no store.
#include "analyzer/replay/sm.h"

enum { NO_WARP = MAX_SM_WARPS };

ALWAYS_INLINE uint32_t oldest_of(const sm_state *sm, uint64_t warps) {
    uint32_t oldest = (uint32_t)__builtin_ctzll(warps);
    FOR_EACH_BIT (warp, warps)
        oldest = sm->age_of[warp] < sm->age_of[oldest] ? (uint32_t)warp : oldest;
    return oldest;
}

// For when the 16-bit times will not do.
static uint32_t earliest_warp(const sm_state *sm) {
    return simd_lowest(sm->ready_at, MAX_SM_WARPS, UINT64_MAX);
}

// In round-robin order, each warp that is ready when a round begins goes once. If none is ready,
// the clock moves on; if that takes it to `until`, there is no warp.
ALWAYS_INLINE uint32_t choose_warp(sm_state *sm, const sm_context *context, uint64_t until) {
    if (!sm->turn) {
        uint16_t wake = simd_least_of_64(sm->wakes);
        uint64_t earliest =
            LIKELY(wake < UINT16_MAX) ? sm->wake_window + wake : sm->ready_at[earliest_warp(sm)];
        sm->clock = MAX(sm->clock, MIN(earliest, sm->dispatch_at));
        if (sm->clock >= until)
            return NO_WARP;
        if (UNLIKELY(context->follows_times))
            return earliest_warp(sm);
        uint64_t ready = simd_at_most_of_64(sm->wakes, (uint16_t)(sm->clock - sm->wake_window));
        if (UNLIKELY(context->gpu->sm.warp_order == ORDER_GREEDY_THEN_OLDEST))
            return sm->last_warp =
                       ready >> sm->last_warp & 1 ? sm->last_warp : oldest_of(sm, ready);
        sm->turn = ready;
    }
    uint32_t warp = (uint32_t)__builtin_ctzll(sm->turn);
    sm->turn &= sm->turn - 1;
    return warp;
}

ALWAYS_INLINE uint32_t use_row(sm_context *context, uint32_t row) {
    if (!atomic_load_explicit(&context->row_is_used[row], memory_order_relaxed))
        atomic_store_explicit(&context->row_is_used[row], true, memory_order_relaxed);
    return row;
}

// By array, a global request's row depends on its lines.
ALWAYS_INLINE uint32_t row_of(const sm_state *sm, sm_context *context, const request *q) {
    switch (context->job->rows) {
    case ROWS_BY_SITE:
        return use_row(context, q->record->site);
    case ROWS_BY_ARRAY:
        return use_row(context, q->site->space == WS_SMEM ? SMEM_ROW(context->job->arrays)
                                                          : LOCAL_MEMORY_ROW(context->job->arrays));
    case ROWS_BY_SM:
        return use_row(context, sm->number);
    case ROWS_BY_BLOCK:
        return use_row(context, (uint32_t)q->block_ordinal);
    case ROWS_BY_TIME:
        return use_row(context, time_row(q->time - context->start_time));
    default:
        return 0;
    }
}

ALWAYS_INLINE traffic_kind traffic_of(const ws_site *site) {
    if (site->space == WS_LOCAL)
        return site->kind == WS_LOAD ? LOCAL_LOAD : LOCAL_STORE;
    return (traffic_kind)site->kind;
}

// What does not depend on a policy is counted in the first hierarchy's rows alone.
ALWAYS_INLINE uint64_t serve(sm_state *sm, const sm_context *context, sm_worker *worker,
                             const request *q, bool whole_request) {
    counters *first = &worker->rows[0][q->row];
    first->traffic[traffic_of(q->site)].requests += whole_request;
    first->traffic[traffic_of(q->site)].sectors += sectors_of(q->lines, q->line_count);
    const replay_job *job = context->job;
    if (UNLIKELY(job->observer.on_request)) {
        VECTOR_RESERVE(worker->outcomes, q->line_count);
        sm->l1s[context->observed].outcomes = worker->outcomes.items;
    }
    uint64_t done = 0;
    for (size_t h = context->hierarchies; h--;) {
        l1_cache *l1 = &sm->l1s[h];
        counters *counts = &worker->rows[h][q->row];
        done = l1->serve(l1, q, counts);
    }
    if (UNLIKELY(job->observer.on_request))
        job->observer.on_request(job->context, q, worker->outcomes.items);
    return done;
}

static uint32_t array_of(const sm_context *context, sm_worker *worker, const line_access *part) {
    uint64_t address = part_address(worker->coalescer->layout, context->launch, *part);
    return array_at(&context->arrays, address, &worker->recent_array);
}

// Serves each array's lines as a request of their own; the first counts as the request.
static uint64_t serve_by_array(sm_state *sm, sm_context *context, sm_worker *worker, request q) {
    const line_access *begin = q.lines, *end = begin + q.line_count;
    uint64_t done = 0;
    for (; q.lines < end; q.lines += q.line_count) {
        q.row = use_row(context, array_of(context, worker, q.lines));
        q.line_count = 1;
        while (q.lines + q.line_count < end &&
               array_of(context, worker, q.lines + q.line_count) == q.row)
            q.line_count++;
        uint64_t part_done = serve(sm, context, worker, &q, q.lines == begin);
        done = MAX(done, part_done);
    }
    return done;
}

// Returns when the request is done, and its cycles of issue in `cycles`.
ALWAYS_INLINE uint64_t issue(sm_state *sm, sm_context *context, sm_worker *worker, uint32_t warp,
                             request *q, uint32_t *cycles) {
    const ws_site *site = q->site;
    if (site->space == WS_SMEM) {
        *cycles = smem_wavefronts(&worker->wavefronts, q->record, site);
        if (!(site->hints & (WS_HINT_ASYNC | WS_HINT_BULK)))
            worker->rows[0][row_of(sm, context, q)].smem_wavefronts[site->kind] += *cycles;
        return q->time + (site->kind == WS_STORE ? 0 : context->gpu->sm.smem_latency);
    }
    uint64_t origin = site->space == WS_LOCAL
                          ? local_origin(context->launch->context, sm->number * MAX_SM_WARPS + warp)
                          : global_origin(context->launch->context);
    *cycles = q->line_count = coalesce(worker->coalescer, q->record, site, origin);
    if (UNLIKELY(context->job->rows == ROWS_BY_ARRAY) && site->space == WS_GLOBAL)
        return serve_by_array(sm, context, worker, *q);
    q->row = row_of(sm, context, q);
    return serve(sm, context, worker, q, true);
}

// Compilers put independent loads close together. A list of addresses that follows regular ones
// was most likely computed from them.
ALWAYS_INLINE bool overlaps(const sm_context *context, const ws_site *site, bool listed,
                            const record *next) {
    const ws_site *next_site = &context->sites[next->site];
    return site->kind == WS_LOAD && next_site->kind == WS_LOAD && next->listed <= listed &&
           next_site->pc - site->pc - 1 < context->overlap_distance;
}

ALWAYS_INLINE void step(sm_state *sm, sm_context *context, sm_worker *worker, uint32_t warp,
                        request *q) {
    record_run *run = &sm->warps[warp].run;
    const record *r = run->begin;
    const ws_site *site = &context->sites[r->site];
    run->begin = record_next(r);
    __builtin_prefetch(run->begin + 2);
    __builtin_prefetch(run->begin + 4);
    q->record = r;
    q->site = site;
    q->warp.block = run->warp.block;
    q->warp.warp = run->warp.warp;
    q->block_ordinal = sm->blocks[sm->block_of[warp]].ordinal;
    q->warp_age = sm->age_of[warp];
    q->resident_warps = sm->resident_warps;
    q->time = sm->clock;
    q->cycle = (uint16_t)(sm->clock - context->window_start);

    uint32_t cycles = 1;
    bool waits = !(site->hints & WS_HINT_NO_WAIT), barrier = site->kind == WS_BARRIER;
    uint64_t done = barrier ? 0 : issue(sm, context, worker, warp, q, &cycles);
    sm->issue_cycles += cycles;
    uint64_t backlog_end = sm->l1s[0].fills_free_at >> FILL_FRACTION_BITS;
    uint64_t backlog = context->gpu->l1.fill_backlog;
    sm->clock =
        MAX(sm->clock + cycles + backlog, context->follows_times ? 0 : backlog_end) - backlog;
    uint64_t ready_at = MAX(MAX(sm->ready_at[warp], sm->clock), waits ? done : 0);

    bool listed = r->listed;
    if (run->begin == run->end && UNLIKELY(sm->warps[warp].next_entry != NO_MORE_RUNS))
        sm_next_run(sm, context, warp);
    if (run->begin == run->end) {
        sm_end_warp(sm, context, warp, ready_at);
    } else if (UNLIKELY(barrier && waits)) {
        sm_reach_barrier(sm, context, warp);
    } else {
        sm_set_ready(sm, warp, sm_issue_time(context, run->begin, ready_at));
        sm->turn |= (uint64_t)overlaps(context, site, listed, run->begin) << warp;
    }
}

void ISA(sm_run)(sm_state *sm, sm_context *context, sm_worker *worker) {
    if (sm->wake_window != context->window_start) {
        sm->wake_window = context->window_start;
        for (uint32_t warp = 0; warp < MAX_SM_WARPS; warp++)
            sm_set_ready(sm, warp, sm->ready_at[warp]);
    }
    if (sm->starting)
        sm_start_blocks(sm, context);
    uint64_t window_end = context->window_start + WINDOW_CYCLES;
    uint64_t until = MIN(sm->dispatch_at, window_end);
    // The records that are due lie in as many places as there are warps.
    FOR_EACH_BIT (warp, simd_at_most_of_64(sm->wakes, (uint16_t)(until - sm->wake_window)))
        __builtin_prefetch(sm->warps[warp].run.begin);
    for (size_t h = 0; h < context->hierarchies; h++)
        cache_warm(&sm->l1s[h].cache, sm->last_visit_accesses);
    uint64_t first_tick = sm->l1s[0].cache.tick;
    request q = {.warp.sm = sm->number, .lines = worker->coalescer->lines};
    for (; sm->clock < until; until = MIN(sm->dispatch_at, window_end)) {
        uint32_t warp = choose_warp(sm, context, until);
        if (warp != NO_WARP)
            step(sm, context, worker, warp, &q);
    }
    sm->last_visit_accesses = sm->l1s[0].cache.tick - first_tick;
}
