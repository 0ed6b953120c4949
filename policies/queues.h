// For schedulers that put all blocks in an order beforehand, and cut it into runs. An SM works
// through a run; then it takes the next that no SM has, and when none is left it may steal.
#pragma once

#include "policies/schedule.h"

#define STEAL_PARAMETER(initial)                                                                   \
    {                                                                                              \
        "steal", initial,                                                                          \
            "Whether an SM with nothing waiting takes blocks from the longest queue",              \
            .type = WS_CHOICE, .choices = {                                                        \
                "no",                                                                              \
                "yes"                                                                              \
            }                                                                                      \
    }

typedef enum {
    STEAL_NOTHING,
    STEAL_ONE,
    STEAL_EXCESS, // what the longest queue has above the mean
} stealing;

typedef struct {
    uint64_t next, end;
    bool started;
} block_queue;

typedef struct {
    uint32_t sms, resident_blocks;
    stealing steal;
    uint32_t *order;       // ordinals
    VECTOR(uint64_t) cuts; // where each run starts in `order`, then where the last ends
    size_t runs_given;
    block_queue *queues; // by SM; the first runs go to them in order
} block_queues;

// The order starts as that of the grid, with no runs. `steal` applies if the scheduler's first
// parameter, a STEAL_PARAMETER, says so.
block_queues *queues_new(const schedule_setup *setup, stealing steal);
void queues_cut(block_queues *q, uint64_t end_of_run);
// A run for each SM, of contiguous blocks and as equal as can be.
block_queues *queues_aligned(const schedule_setup *setup);

// A schedule's `take` and `end`.
uint32_t queues_take(void *state, uint32_t sm, uint32_t room, uint64_t *ordinals);
void queues_free(void *state);
