// After Huzaifa et al. (TACO 2020): each SM starts a launch with the data that it used last.
#include "policies/queues.h"

static void *begin(schedule_setup *setup, ws_error *error) {
    (void)error;
    block_queues *q = queues_aligned(setup);
    for (uint32_t sm = 0; is_second_launch(setup) && sm < q->sms; sm++) {
        uint64_t start = q->cuts.items[sm], end = q->cuts.items[sm + 1];
        for (uint64_t i = start; i < end; i++)
            q->order[i] = (uint32_t)(start + end - 1 - i);
    }
    return q;
}

static const schedule aligned_reverse = {
    .description = {"aligned-reverse",
                    "As aligned, but every second launch runs each chunk backwards",
                    {STEAL_PARAMETER("no")}},
    .rearranges = true,
    .begin = begin,
    .take = queues_take,
    .end = queues_free,
};
REGISTER(schedules, aligned_reverse);
