#include "analyzer/replay/dealer.h"

bool dealer_begin(dealer *d, machine *m, size_t launch, ws_error *error) {
    const replay_setup *setup = m->setup;
    launch_reader *reader = m->context.reader;
    d->machine = m;
    d->schedule = setup->schedule->module;
    d->setup = (schedule_setup){setup->trace,
                                launch,
                                reader,
                                launch_reader_block_count(reader),
                                (uint32_t)setup->gpu->sms,
                                m->context.resident_blocks,
                                .values = setup->schedule->values,
                                schedule_find_graph,
                                m};
    d->records = setup->trace->launches.items[launch].records;
    d->dealt = d->next_sm = 0;
    return (d->state = d->schedule->begin(&d->setup, error)) != NULL;
}

void dealer_end(dealer *d) {
    d->schedule->end(d->state);
}

// Returns whether the SM should be asked again.
static bool offer(dealer *d, vacancy *v) {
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
static void offer_with_early_turns(dealer *d, vacancy *vacancies) {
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
static uint32_t shuffled_start(const dealer *d) {
    uint64_t launch = d->setup.launch, sms = d->setup.sms;
    return (uint32_t)(d->dealt ? hash_below(d->dealt + (launch << 32), sms) : launch % 4 * sms / 4);
}

// A grid that fits lands on the same SMs each time, except in a program's first launch. There the
// early SMs get their turns sooner, which moves the later blocks on by about a GPC.
static bool is_dealt_unlike_later_launches(const dealer *d) {
    enum { FEWEST_BLOCKS_PER_SM = 3 };
    const trace_event *events = d->setup.trace->events.items;
    bool first = !d->setup.launch;
    for (size_t i = 0; first && i < d->machine->next_event; i++)
        first = events[i].info.kind != WS_FILL; // which the driver does with a launch
    return first && d->setup.blocks >= FEWEST_BLOCKS_PER_SM * (uint64_t)d->setup.sms;
}

// On hardware, blocks that replace others go to a few SMs of one GPC, and then to the next GPC.
static uint32_t find_vacancies(dealer *d, uint64_t time) {
    enum { REFILL_LAPS = 3 };
    machine *m = d->machine;
    uint32_t laps = m->setup->gpu->dispatch.shuffled && d->dealt ? REFILL_LAPS : 1, count = 0;
    for (uint32_t lap = 0; lap < laps; lap++) {
        for (uint32_t i = lap; i < d->setup.sms; i += laps) {
            sm_state *sm = &m->sms[(d->next_sm + i) % d->setup.sms];
            if (sm->dispatch_at == time)
                d->vacancies[count++] = (vacancy){sm, sm_make_room(sm, &m->context, time)};
        }
    }
    return count;
}

void dealer_deal(dealer *d, uint64_t time) {
    machine *m = d->machine;
    const gpu *g = m->setup->gpu;
    uint32_t sms = d->setup.sms;
    uint64_t before = d->dealt;
    if (g->dispatch.shuffled && d->setup.blocks > (uint64_t)sms * d->setup.resident_blocks)
        d->next_sm = shuffled_start(d);
    else if (g->dispatch.shuffled && is_dealt_unlike_later_launches(d))
        d->next_sm = (uint32_t)(sms / g->gpcs) % sms;
    vacancy *vacancies = d->vacancies;
    uint32_t count = find_vacancies(d, time);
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
