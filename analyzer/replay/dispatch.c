// Runs a launch: advances the SMs' clocks together, a window at a time.
//
// SMs run in parallel until each has room for a block or reaches the end of the window. Those that
// had room earliest then get blocks. So the outcome is that of a single global clock.
#include "analyzer/replay/dealer.h"

#include <omp.h>

// Below this, waking other threads costs more than they save.
enum { FEWEST_PARALLEL_RECORDS = 1 << 13 };

typedef struct {
    machine *machine;
    dealer dealer;
    uint32_t sms;
    bool parallel;
    bool runnable[MAX_MODEL_SMS];
    sm_memory memory[MAX_MODEL_SMS];
} dispatcher;

// What is worth prefetching while this SM runs.
static sm_memory memory_after(const dispatcher *d, uint32_t sm) {
    enum { SMS_IN_A_CORES_CACHE = 20 };
    if (d->sms <= SMS_IN_A_CORES_CACHE * (uint32_t)d->machine->threads)
        return (sm_memory){0};
    do
        sm = work_shares_job_after(&d->machine->sm_shares, sm);
    while (sm < d->sms && !d->runnable[sm]);
    return sm < d->sms ? d->memory[sm] : (sm_memory){0};
}

static void run_sm(void *context, uint32_t number, int thread) {
    const dispatcher *d = context;
    machine *m = d->machine;
    sm_state *sm = &m->sms[number];
    if (!d->runnable[number])
        return;
    m->workers[thread].upcoming = memory_after(d, number);
    ISA_BEST(sm_run)(sm, &m->context, &m->workers[thread]);
    bool ended_window = MIN(sm->clock, sm->dispatch_at) >= m->context.window_end;
    for (size_t h = 0; ended_window && h < m->pass->count; h++)
        if (m->l2s[h])
            l2_end_posting(m->l2s[h], number);
}

// Frees the frames that ended blocks were reading. Other threads' books are slow to reach, so in
// parallel this waits until more frames are to be decoded, or the window ends.
static void settle_loans(machine *m) {
    launch_reader_settle(m->context.reader, m->loan_books, (size_t)m->threads);
}

static void run_in_parallel(dispatcher *d) {
    machine *m = d->machine;
    bool reads_ahead = launch_reader_should_read_ahead(m->context.reader, (uint32_t)m->threads);
    if (reads_ahead)
        settle_loans(m);
#pragma omp parallel
    {
        if (reads_ahead)
            launch_reader_read_ahead(m->context.reader, (uint32_t)m->threads);
        work_shares_run(&m->sm_shares, omp_get_thread_num(), run_sm, d);
        for (size_t h = 0; m->l2_is_behind && h < m->pass->count; h++)
            if (m->l2s[h])
                l2_catch_up(m->l2s[h], m->rows[h], omp_get_thread_num());
    }
    m->l2_is_behind = false;
}

static void run_sms(dispatcher *d) {
    machine *m = d->machine;
    uint32_t count = 0;
    for (uint32_t i = 0; i < d->sms; i++)
        count += d->runnable[i] = sm_can_run(&m->sms[i], &m->context);
    if (!count && !m->l2_is_behind)
        return;
    work_shares_begin(&m->sm_shares);
    if (m->l2_is_behind || (d->parallel && count > 1)) {
        run_in_parallel(d);
    } else {
        work_shares_run(&m->sm_shares, 0, run_sm, d);
        settle_loans(m);
    }
}

// Where little happens, longer windows save on their fixed costs. No result depends on their
// length. Observers count on the usual one, and with many hierarchies a burst would be large.
static uint64_t next_window_cycles(const machine *m) {
    enum { QUIET_MESSAGES_PER_CYCLE = 2, MOST_HIERARCHIES = 4 };
    const sm_context *context = &m->context;
    const replay_observer *observer = &context->job->observer;
    if (observer->on_window || observer->on_request || m->pass->count > MOST_HIERARCHIES)
        return WINDOW_CYCLES;
    uint64_t messages = 0, cycles = context->window_end - context->window_start;
    for (size_t h = 0; h < m->pass->count; h++)
        messages += m->l2s[h] ? merge_queue_count(&m->l2s[h]->queue) : 0;
    return messages < cycles * QUIET_MESSAGES_PER_CYCLE * m->pass->count ? LONGEST_WINDOW_CYCLES
                                                                         : WINDOW_CYCLES;
}

// Returns the time of the next thing to happen after the window, or NEVER.
static uint64_t run_window(dispatcher *d) {
    machine *m = d->machine;
    for (;;) {
        run_sms(d);
        uint64_t dispatch_at = NEVER, clock = NEVER;
        for (uint32_t i = 0; i < d->sms; i++) {
            dispatch_at = MIN(dispatch_at, m->sms[i].dispatch_at);
            clock = MIN(clock, m->sms[i].clock);
            sm_prefetch_slots(&m->sms[i]);
        }
        if (m->context.failure.happened)
            return NEVER;
        if (dispatch_at >= m->context.window_end)
            return MIN(clock, dispatch_at);
        dealer_deal(&d->dealer, dispatch_at);
    }
}

bool dispatch_launch(machine *m, size_t launch, ws_error *error) {
    const replay_setup *setup = m->setup;
    sm_context *context = &m->context;
    if (!launch_reader_block_count(context->reader))
        return true;
    uint64_t records = setup->trace->launches.items[launch].records;
    dispatcher d = {m, .sms = (uint32_t)setup->gpu->sms,
                    .parallel = m->threads > 1 && records >= FEWEST_PARALLEL_RECORDS};
    if (!dealer_begin(&d.dealer, m, launch, error))
        return false;
    for (const sm_state *sm = m->sms; sm < m->sms + d.sms; sm++) // a spare L1 has no tags
        d.memory[sm->number] = (sm_memory){span_between(sm, sm + 1), cache_tags(&sm->l1s[0].cache),
                                           cache_tags(&sm->l1s[1].cache)};
    context->follows_times = d.dealer.setup.follows_times;
    context->first_time = d.dealer.setup.first_time;
    bool guesses = !context->follows_times && !(context->launch->flags & WS_LAUNCH_NO_PCS);
    context->overlap_distance = guesses ? setup->gpu->sm.overlap_distance : 0;
    context->all_dealt = false;
    bool ok = true;
    for (uint64_t next = context->start_time, cycles = WINDOW_CYCLES; ok && next != NEVER;) {
        context->window_start = next - next % WINDOW_CYCLES;
        context->window_end = context->window_start + cycles;
        next = run_window(&d);
        settle_loans(m);
        cycles = next_window_cycles(m);
        ok = failure_report(&context->failure, error) &&
             machine_end_window(m, d.parallel, next == NEVER, error);
    }
    dealer_end(&d.dealer);
    return ok &&
           (context->all_dealt || FAIL(error, "the %s schedule left blocks of launch %zu undealt",
                                       setup->schedule->text, launch + 1));
}
