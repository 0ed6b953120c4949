// After Huzaifa et al. (TACO 2020). Reuse between launches reaches L1 only with --keep-l1.
#include "policies/queues.h"

static void *begin(schedule_setup *setup, ws_error *error) {
    (void)error;
    return queues_aligned(setup);
}

static const schedule aligned = {
    .description = {"aligned",
                    "Each SM runs the same contiguous chunk of the grid in every launch",
                    {STEAL_PARAMETER("no")}},
    .rearranges = true,
    .begin = begin,
    .take = queues_take,
    .end = queues_free,
};
REGISTER(schedules, aligned);
