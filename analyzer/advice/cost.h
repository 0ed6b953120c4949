// The clock's costs, added up: the cycles for which the SMs' memory pipes, L2 and DRAM are each
// kept busy. The slowest alone would hide every saving but one, and then change with the first.
#pragma once

#include "analyzer/divergence/profile.h"

// What some instructions ask of each part.
typedef struct {
    uint64_t pipe; // requests, their lines, and wavefronts
    uint64_t l2_sectors, dram_sectors;
} demand;

// `replayed` are the counters of the launch, by site.
demand demand_of(const site_profile *site, const counters *replayed);
void demand_add(demand *sum, demand more);
// The same with no more lines, sectors or wavefronts than these counts' ideal.
demand ideal_demand(demand actual, const access_counts *counts);
double cost_of(const gpu *g, demand d);
