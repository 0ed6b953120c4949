// A block scheduler is one file in policies/schedules/ that ends with REGISTER(schedules, it).
// Blocks are known by their ordinals: see launch_reader.h.
#pragma once

#include "base/choice.h"
#include "policies/block_graph.h"
#include "traces/launch_reader.h"

typedef struct schedule_setup {
    const trace *trace;
    size_t launch;
    const launch_reader *reader;
    uint64_t blocks;
    uint32_t sms, resident_blocks; // the most that one SM holds
    const double *values;          // of the parameters, in their order
    // Makes the launch's locality graph, with each edge at both ends. The caller frees it.
    bool (*find_graph)(const struct schedule_setup *setup, block_graph *graph, ws_error *error);
    const void *context; // for find_graph
    // A scheduler that follows recorded times sets these.
    bool follows_times;
    uint64_t first_time;
} schedule_setup;

typedef struct {
    ws_description description;
    bool rearranges; // it runs blocks in an order that the traced GPU would not have
    // Returns the state for one launch, or NULL.
    void *(*begin)(schedule_setup *setup, ws_error *error);
    // Gives `sm` up to `room` blocks and returns how many. SMs with room are asked in turn, for as
    // long as they get some. One that gets none is asked again when one of its blocks ends, and so
    // is finished if it holds none.
    uint32_t (*take)(void *state, uint32_t sm, uint32_t room, uint64_t *ordinals);
    void (*end)(void *state);
} schedule;

module_list schedule_list(void);

// The second, the fourth and so on, counting all launches of the trace.
static inline bool is_second_launch(const schedule_setup *setup) {
    return setup->launch % 2;
}
