// Block CTA scheduling (Lee et al., HPCA 2014): neighbouring blocks often share lines at their
// edges.
#include "policies/schedule.h"

enum { GROUP };

typedef struct {
    uint64_t next, end, group;
} groups;

static void *begin(schedule_setup *setup, ws_error *error) {
    (void)error;
    groups *g = NEW(groups, 1);
    *g = (groups){0, setup->blocks, MIN((uint32_t)setup->values[GROUP], setup->resident_blocks)};
    return g;
}

static uint32_t take(void *state, uint32_t sm, uint32_t room, uint64_t *ordinals) {
    (void)sm;
    groups *g = state;
    uint32_t count = (uint32_t)MIN(g->group, g->end - g->next);
    if (count > room)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        ordinals[i] = g->next++;
    return count;
}

static const schedule bcs = {
    .description = {"bcs",
                    "Consecutive blocks go to an SM as a group, once it has room for them all",
                    {[GROUP] = {"group", "2", "The blocks in a group, if an SM holds so many",
                                WS_WHOLE_NUMBER, 1, 64}}},
    .rearranges = true,
    .begin = begin,
    .take = take,
    .end = free,
};
REGISTER(schedules, bcs);
