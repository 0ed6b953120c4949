// From the groups of sharers to edges. A line that m blocks use joins m(m-1)/2 pairs, so lines with
// too many users, "crowded" ones, cannot all be counted.
#pragma once

#include "analyzer/sharing/sharing.h"
#include "policies/block_graph.h"

typedef struct {
    uint32_t max_sharers; // or 0, for as many as the next two allow
    uint64_t most_edges, most_pairs;
    bool chains_crowds; // a crowded line still joins each of its users to the next
    uint64_t max_memory;
} weighing_rule;

typedef struct {
    block_graph graph;    // each edge at its lower vertex, in ascending order
    uint32_t max_sharers; // the cap; 0 if no line was crowded
    uint64_t shared_lines, crowded_lines;
} weighed_graph;

// Free the graph whether this succeeds or not.
bool weigh_edges(const sharing *s, weighing_rule rule, weighed_graph *w, ws_error *error);
