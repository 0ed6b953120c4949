// Orders and divides blocks so that those with data in common lie together. Each function
// rearranges `count` vertices at `members`, and looks only at the edges among them.
#pragma once

#include "policies/schedule.h"

typedef struct {
    block_graph graph;
    uint32_t *scratch;
} partitioner;

// Free the partitioner whether this succeeds or not.
bool partitioner_open(partitioner *p, const schedule_setup *setup, ws_error *error);
void partitioner_free(partitioner *p);

// In the order in which Prim's method grows a maximum spanning tree. It starts with the first
// member, prefers the earlier among equals, and starts again likewise when a component is done.
void order_by_spanning_tree(partitioner *p, uint32_t *members, uint32_t count);
// Seeks the least weight between the first `left` members and the rest.
bool bisect(partitioner *p, uint32_t *members, uint32_t count, uint32_t left, ws_error *error);
// The same for `parts` of about equal size. `ends` gets the end of each.
bool divide(partitioner *p, uint32_t *members, uint32_t count, uint32_t parts, uint32_t *ends,
            ws_error *error);
