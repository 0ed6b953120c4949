// What one launch used last is still in L2 when the next begins, so that is where to begin.
#include "policies/schedule.h"

typedef struct {
    uint64_t dealt, blocks;
    bool backwards;
} grid;

static void *begin(schedule_setup *setup, ws_error *error) {
    (void)error;
    grid *g = NEW(grid, 1);
    *g = (grid){0, setup->blocks, is_second_launch(setup)};
    return g;
}

static uint32_t take(void *state, uint32_t sm, uint32_t room, uint64_t *ordinals) {
    (void)sm, (void)room;
    grid *g = state;
    if (g->dealt == g->blocks)
        return 0;
    *ordinals = g->backwards ? g->blocks - 1 - g->dealt : g->dealt;
    g->dealt++;
    return 1;
}

static const schedule reverse = {
    .description = {.name = "reverse",
                    .summary = "As round-robin, but every second launch runs its grid backwards"},
    .rearranges = true,
    .begin = begin,
    .take = take,
    .end = free,
};
REGISTER(schedules, reverse);
