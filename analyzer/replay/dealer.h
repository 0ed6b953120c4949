// Offers SMs that have room to the schedule, in the order in which the GPU would.
#pragma once

#include "analyzer/replay/machine.h"
#include "analyzer/replay/scheduling.h"

typedef struct {
    sm_state *sm;
    uint32_t room;
} vacancy;

typedef struct {
    machine *machine;
    const schedule *schedule;
    schedule_setup setup;
    void *state; // the schedule's
    uint64_t dealt, records;
    uint32_t next_sm;
    vacancy vacancies[MAX_MODEL_SMS];
} dealer;

// For a launch that has blocks.
bool dealer_begin(dealer *d, machine *m, size_t launch, ws_error *error);
// Deals blocks to the SMs that have room at `time`, in turn.
void dealer_deal(dealer *d, uint64_t time);
void dealer_end(dealer *d);
