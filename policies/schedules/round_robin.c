#include "policies/schedule.h"

typedef struct {
    uint64_t next, end;
} grid;

static void *begin(schedule_setup *setup, ws_error *error) {
    (void)error;
    grid *g = NEW(grid, 1);
    g->end = setup->blocks;
    return g;
}

static uint32_t take(void *state, uint32_t sm, uint32_t room, uint64_t *ordinals) {
    (void)sm, (void)room;
    grid *g = state;
    if (g->next == g->end)
        return 0;
    *ordinals = g->next++;
    return 1;
}

static const schedule round_robin = {
    .description = {.name = "round-robin",
                    .summary = "Deals blocks out in order, to each SM that has room in turn"},
    .begin = begin,
    .take = take,
    .end = free,
};
REGISTER(schedules, round_robin);
