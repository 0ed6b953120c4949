// Deals a launch's blocks out to the SMs, and advances their clocks together.
//
// SMs run in parallel until each has room for a block or reaches the end of the window. Those that
// had room earliest then get blocks, in turn. So the outcome is that of a single global clock.
#include "analyzer/replay/machine.h"
#include "analyzer/replay/scheduling.h"

#include <omp.h>

// Below this, waking other threads costs more than they save.
enum { FEWEST_PARALLEL_RECORDS = 1 << 13 };

enum { REFILL_LAPS = 3 };

typedef struct {
    sm_state *sm;
    uint32_t room;
} vacancy;

typedef struct {
    machine *machine;
    const schedule *schedule;
    schedule_setup setup;
    void *state;
    uint64_t dealt, records;
    uint32_t next_sm;
    bool parallel;
    bool runnable[MAX_MODEL_SMS];
    vacancy vacancies[MAX_MODEL_SMS];
} dispatcher;

// Returns whether the SM should be asked again.
static bool offer(dispatcher *d, vacancy *v) {
    uint64_t ordinals[MAX_SM_WARPS];
    bool wanted = v->room && d->dealt < d->setup.blocks;
    uint32_t taken = wanted ? d->schedule->take(d->state, v->sm->number, v->room, ordinals) : 0;
    for (uint32_t k = 0; k < taken; k++)
        sm_accept_block(v->sm, ordinals[k]);
    d->dealt += taken;
    d->next_sm = taken ? v->sm->number + 1 : d->next_sm;
    v->room = taken ? v->room - taken : 0;
    return v->room;
}

// An H100 deals to a few SMs out of turn until they have their share. So an SM's blocks are not
// evenly spaced, which decides how often they share a row or a column of the grid.
static void offer_with_early_turns(dispatcher *d, vacancy *vacancies) {
    const gpu *g = d->machine->setup->gpu;
    uint64_t sms = g->sms, early = g->dispatch.early_sms,
             share = MIN(d->setup.blocks / sms, d->setup.resident_blocks);
    for (uint64_t i = 0; i < sms; i++)
        offer(d, &vacancies[i]);
    for (uint64_t turn = 0; turn + sms - early < share * (sms - early); turn++) {
        for (uint64_t i = 0; turn % g->dispatch.early_interval == 0 && i < early; i++)
            if (vacancies[i].sm->blocks_run < share)
                offer(d, &vacancies[i]);
        offer(d, &vacancies[early + turn % (sms - early)]);
    }
}

// On hardware, the blocks of a large grid land on other SMs in every launch, and as often as not
// in the other partition of L2. Starting a quarter of the way further round gives that share.
static uint32_t shuffled_start(const dispatcher *d) {
    uint64_t launch = d->setup.launch, sms = d->setup.sms;
    return (uint32_t)(d->dealt ? hash_below(d->dealt + (launch << 32), sms) : launch % 4 * sms / 4);
}

// A grid that fits lands on the same SMs each time, except in a program's first launch. There the
// early SMs get their turns sooner, which moves the later blocks on by about a GPC.
static bool is_dealt_unlike_later_launches(const dispatcher *d) {
    enum { FEWEST_BLOCKS_PER_SM = 3 };
    const trace_event *events = d->setup.trace->events.items;
    bool first = !d->setup.launch;
    for (size_t i = 0; first && i < d->machine->next_event; i++)
        first = events[i].info.kind != WS_FILL; // which the driver does with a launch
    return first && d->setup.blocks >= FEWEST_BLOCKS_PER_SM * (uint64_t)d->setup.sms;
}

static void deal(dispatcher *d, uint64_t time) {
    machine *m = d->machine;
    const gpu *g = m->setup->gpu;
    uint32_t sms = d->setup.sms, count = 0;
    uint64_t before = d->dealt;
    if (g->dispatch.shuffled && d->setup.blocks > (uint64_t)sms * d->setup.resident_blocks)
        d->next_sm = shuffled_start(d);
    else if (g->dispatch.shuffled && is_dealt_unlike_later_launches(d))
        d->next_sm = (uint32_t)(sms / g->gpcs) % sms;
    vacancy *vacancies = d->vacancies;
    // On hardware, blocks that replace others go to a few SMs of one GPC, and then to the next GPC.
    uint32_t laps = g->dispatch.shuffled && before ? REFILL_LAPS : 1;
    for (uint32_t lap = 0; lap < laps; lap++) {
        for (uint32_t i = lap; i < sms; i += laps) {
            sm_state *sm = &m->sms[(d->next_sm + i) % sms];
            if (sm->dispatch_at == time)
                vacancies[count++] = (vacancy){sm, sm_make_room(sm, &m->context, time)};
        }
    }
    if (!before && count == sms && g->dispatch.early_sms)
        offer_with_early_turns(d, vacancies);
    while (count) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++)
            if (offer(d, &vacancies[i]))
                vacancies[kept++] = vacancies[i];
        count = kept;
    }
    m->context.all_dealt = d->dealt >= d->setup.blocks;
    double per_block = (double)d->records / (double)d->setup.blocks;
    progress_add(&m->bar,
                 (uint64_t)(per_block * (double)d->dealt) - (uint64_t)(per_block * (double)before));
}

static void run_sm(void *context, uint32_t number, int thread) {
    const dispatcher *d = context;
    machine *m = d->machine;
    sm_state *sm = &m->sms[number];
    if (!d->runnable[number])
        return;
    ISA_BEST(sm_run)(sm, &m->context, &m->workers[thread]);
    bool ended_window = MIN(sm->clock, sm->dispatch_at) >= m->context.window_end;
    for (size_t h = 0; ended_window && h < m->pass->count; h++)
        if (m->l2s[h])
            l2_end_posting(m->l2s[h], number);
}

static void run_share(dispatcher *d, int thread) {
    machine *m = d->machine;
    work_shares_run(&m->sm_shares, thread, run_sm, d);
    launch_reader_settle(m->context.reader, &m->workers[thread].loans);
}

static void run_sms(dispatcher *d) {
    machine *m = d->machine;
    uint32_t count = 0;
    for (uint32_t i = 0; i < d->setup.sms; i++)
        count += d->runnable[i] = sm_can_run(&m->sms[i], &m->context);
    if (!count)
        return;
    work_shares_begin(&m->sm_shares);
    if (!d->parallel || count < 2) {
        run_share(d, 0);
        return;
    }
#pragma omp parallel
    {
        launch_reader_read_ahead(m->context.reader);
        run_share(d, omp_get_thread_num());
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
        for (uint32_t i = 0; i < d->setup.sms; i++) {
            dispatch_at = MIN(dispatch_at, m->sms[i].dispatch_at);
            clock = MIN(clock, m->sms[i].clock);
        }
        if (m->context.failure.happened)
            return NEVER;
        if (dispatch_at >= m->context.window_end)
            return MIN(clock, dispatch_at);
        deal(d, dispatch_at);
    }
}

bool dispatch_launch(machine *m, size_t launch, ws_error *error) {
    const replay_setup *setup = m->setup;
    sm_context *context = &m->context;
    dispatcher d = {
        .machine = m,
        .schedule = setup->schedule->module,
        .setup = {setup->trace, launch, context->reader, launch_reader_block_count(context->reader),
                  (uint32_t)setup->gpu->sms, context->resident_blocks,
                  .values = setup->schedule->values, schedule_find_graph, m},
        .records = setup->trace->launches.items[launch].records,
    };
    if (!d.setup.blocks)
        return true;
    if (!(d.state = d.schedule->begin(&d.setup, error)))
        return false;
    d.parallel = m->threads > 1 && d.records >= FEWEST_PARALLEL_RECORDS;
    context->follows_times = d.setup.follows_times;
    context->first_time = d.setup.first_time;
    bool guesses = !context->follows_times && !(context->launch->flags & WS_LAUNCH_NO_PCS);
    context->overlap_distance = guesses ? setup->gpu->sm.overlap_distance : 0;
    context->all_dealt = false;
    bool ok = true;
    for (uint64_t next = context->start_time, cycles = WINDOW_CYCLES; ok && next != NEVER;) {
        context->window_start = next - next % WINDOW_CYCLES;
        context->window_end = context->window_start + cycles;
        next = run_window(&d);
        cycles = next_window_cycles(m);
        ok = failure_report(&context->failure, error) && machine_end_window(m, d.parallel, error);
    }
    d.schedule->end(d.state);
    return ok &&
           (context->all_dealt || FAIL(error, "the %s schedule left blocks of launch %zu undealt",
                                       setup->schedule->text, launch + 1));
}
