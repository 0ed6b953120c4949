// What a replay offers its scheduler, and what it says about it.
#pragma once

#include "analyzer/replay/replay.h"
#include "policies/schedule.h"

// A schedule_setup's `find_graph`, whose `context` is the machine.
bool schedule_find_graph(const schedule_setup *setup, block_graph *graph, ws_error *error);

// Notes the selected kernels whose addresses may depend on the order of their blocks.
void schedule_note_risks(const replay_setup *setup, results *r);
