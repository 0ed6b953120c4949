// An SM issues its warps' records, one at a time. Compiled for each instruction set.
//
// A request takes a cycle for each line or shared-memory wavefront. A trace does not say which
// loads depend on which, so the code's layout decides: a warp issues a group of loads in its next
// turns, and waits for them all before its next record. It waits for no store.
#include "analyzer/replay/sm_issue.h"

enum { NO_WARP = MAX_SM_WARPS, PREFETCHED_LINES = 2 };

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

ALWAYS_INLINE uint64_t ready_warps(const sm_state *sm) {
    return simd_at_most_of_64(sm->wakes, (uint16_t)(sm->clock - sm->wake_window));
}

// In round-robin order, each warp that is ready when a round begins goes once. If none is ready,
// the clock moves on; if that takes it to `until`, there is no warp.
ALWAYS_INLINE uint32_t choose_warp(sm_state *sm, const sm_context *context, uint64_t until) {
    if (!sm->turn && sm->next_turn) {
        sm->turn = sm->next_turn | (LIKELY(context->takes_turns) ? ready_warps(sm) : 0);
        sm->next_turn = 0;
    } else if (!sm->turn) {
        uint16_t wake = simd_least_of_64(sm->wakes);
        uint64_t earliest =
            LIKELY(wake < UINT16_MAX) ? sm->wake_window + wake : sm->ready_at[earliest_warp(sm)];
        sm->clock = MAX(sm->clock, MIN(earliest, sm->dispatch_at));
        if (sm->clock >= until)
            return NO_WARP;
        if (UNLIKELY(context->follows_times))
            return earliest_warp(sm);
        uint64_t ready = ready_warps(sm);
        if (UNLIKELY(!context->takes_turns))
            return sm->last_warp =
                       ready >> sm->last_warp & 1 ? sm->last_warp : oldest_of(sm, ready);
        sm->turn = ready;
    }
    uint32_t warp = (uint32_t)__builtin_ctzll(sm->turn);
    sm->turn &= sm->turn - 1;
    return warp;
}

// The SM stalls while its fills are too far behind.
ALWAYS_INLINE void spend_cycles(sm_state *sm, const sm_context *context, uint32_t cycles) {
    uint64_t fills_end = sm->l1s->fills_free_at >> FILL_FRACTION_BITS;
    sm->issue_cycles += cycles;
    sm->clock += cycles;
    if (UNLIKELY(fills_end > sm->clock + sm->l1s->fill_backlog) && !context->follows_times)
        sm->clock = fills_end - sm->l1s->fill_backlog;
}

// Whether `next` is issued together with the load before it. Compilers put independent loads close
// together. A list of addresses that follows regular ones was most likely computed from them.
ALWAYS_INLINE bool overlaps(const sm_context *context, const ws_site *load, bool listed,
                            const record *next) {
    const ws_site *next_site = &context->sites[next->site];
    return (next_site->kind == WS_LOAD) & (next->listed <= listed) &
           (next_site->pc - load->pc - 1 < context->overlap_distance);
}

// Records were decoded long before they are issued, and have left the CPU's cache.
ALWAYS_INLINE void prefetch_records(const record *next, bool listed) {
    enum { LISTED_LINES = RECORD_MAX_WORDS * sizeof(uint64_t) / CPU_LINE_BYTES + 1 };
    __builtin_prefetch((const char *)next + PREFETCHED_LINES * CPU_LINE_BYTES);
#pragma GCC unroll 8
    for (int line = 1; listed && line <= LISTED_LINES; line++)
        __builtin_prefetch((const char *)next + line * CPU_LINE_BYTES);
}

// Fetching the next SM's memory a few lines with each record hides the wait for it.
ALWAYS_INLINE void prefetch_upcoming(sm_memory *upcoming, bool alone) {
    enum { STATE_LINES = 2, TAG_LINES = 4 };
    prefetch_more(&upcoming->state, STATE_LINES);
    prefetch_more(&upcoming->tags, TAG_LINES);
    if (!alone)
        prefetch_more(&upcoming->follower_tags, TAG_LINES);
}

ALWAYS_INLINE void step(const stint *s, const instruction *i) {
    sm_state *sm = s->sm;
    sm_context *context = s->context;
    const uint32_t warp = i->warp;
    const bool listed = i->record->listed, waits = !(i->does.hints & WS_HINT_NO_WAIT);
    record_run *run = &sm->warps[warp].run;
    run->begin = record_next(i->record);
    prefetch_records(run->begin, listed);

    issued result = issue(s, i);
    spend_cycles(sm, context, result.cycles);
    uint64_t ready_at = MAX(MAX(sm->ready_at[warp], sm->clock), waits ? result.done : 0);

    if (UNLIKELY(run->begin == run->end) && sm->warps[warp].next_entry != NO_MORE_RUNS)
        sm_next_run(sm, context, warp);
    if (run->begin == run->end) {
        sm_set_ready(sm, warp, NEVER);
        sm_end_warp(sm, context, s->worker, warp, ready_at);
        return;
    }
    if (i->does.kind == WS_BARRIER && waits) {
        sm_set_ready(sm, warp, NEVER);
        sm_reach_barrier(sm, context, warp);
    } else {
        const record *next = run->begin;
        if (i->does.kind == WS_LOAD)
            sm->next_turn |= (uint64_t)overlaps(context, i->site, listed, next) << warp;
        sm_set_ready(sm, warp, sm_issue_time(context, next, ready_at));
    }
    foresee(s, warp, run->begin);
}

ALWAYS_INLINE void run_until(const stint *s, uint64_t window_end) {
    sm_state *sm = s->sm;
    if (sm->starting)
        FOR_EACH_BIT (warp, sm_start_blocks(sm, s->context))
            foresee(s, warp, sm->warps[warp].run.begin);
    for (uint64_t until = 0; sm->clock < (until = MIN(sm->dispatch_at, window_end));) {
        uint32_t warp = choose_warp(sm, s->context, until);
        if (warp == NO_WARP)
            continue;
        prefetch_upcoming(&s->worker->upcoming, s->alone);
        const record *r = sm->warps[warp].run.begin;
        const ws_site *site = &s->context->sites[r->site];
        if (sm->foreseen[warp].is_plain_load)
            step(s, &(instruction){warp, r, site, {.kind = WS_LOAD, .space = WS_GLOBAL}});
        else
            step(s, &(instruction){warp, r, site, *site});
    }
}

#define DEFINE_RUNNER(name, form, alone)                                                           \
    static __attribute__((noinline)) void name(sm_state *sm, sm_context *context,                  \
                                               sm_worker *worker) {                                \
        run_until(&(stint){form, alone, sm, context, worker}, context->window_end);                \
    }

DEFINE_RUNNER(run_pool_alone, FORM_POOL, true)
DEFINE_RUNNER(run_lru_alone, FORM_LRU, true)
DEFINE_RUNNER(run_pool, FORM_POOL, false)
DEFINE_RUNNER(run_any, FORM_ANY_WAYS, false)

static sm_runner *runner_for(const sm_state *sm, const sm_context *context) {
    bool alone =
        context->hierarchies == 1 && context->job->rows == ROWS_ONE && !sm->l1s->records_future;
    if (sm->l1s->usual && sm->l1s->cache.form == FORM_POOL)
        return alone ? run_pool_alone : run_pool;
    return sm->l1s->usual && sm->l1s->cache.form == FORM_LRU && alone ? run_lru_alone : run_any;
}

void ISA(sm_run)(sm_state *sm, sm_context *context, sm_worker *worker) {
    if (sm->wake_window != context->window_start) {
        sm->wake_window = context->window_start;
        for (uint32_t warp = 0; warp < MAX_SM_WARPS; warp++)
            sm_set_ready(sm, warp, sm->ready_at[warp]);
    }
    for (size_t h = 0; h < context->hierarchies; h++)
        sm->l1s[h].window_start = context->window_start;
    uint64_t until = MIN(sm->dispatch_at, context->window_end);
    // The records that are due lie in as many places as there are warps.
    FOR_EACH_BIT (warp, simd_at_most_of_64(sm->wakes, (uint16_t)(until - sm->wake_window)))
        for (int line = 0; line <= PREFETCHED_LINES; line++)
            __builtin_prefetch((const char *)sm->warps[warp].run.begin + line * CPU_LINE_BYTES);
    sm_open_blocks(sm, context, worker);
    for (size_t h = 0; h < context->hierarchies; h++)
        cache_warm(&sm->l1s[h].cache, sm->last_visit_accesses);
    uint64_t first_tick = sm->l1s[0].cache.tick;
    runner_for(sm, context)(sm, context, worker);
    batch_finish(sm, context, worker);
    sm->last_visit_accesses = sm->l1s[0].cache.tick - first_tick;
}
