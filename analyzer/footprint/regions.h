// Guesses the allocations of a trace that records none, from its copies and its addresses.
#pragma once

#include "traces/trace.h"

typedef struct {
    uint32_t context;
    uint64_t begin, end;
    bool copied; // by the host, as opposed to only touched by kernels
} region;

typedef VECTOR(region) region_list;

// Whether `a` ends before `b` begins, in the order of contexts and then addresses.
static inline bool region_precedes(const region *a, const region *b) {
    return a->context != b->context ? a->context < b->context : a->end <= b->begin;
}

// Ends at the top of the address space at the latest.
static inline region region_at(uint32_t context, uint64_t address, uint64_t bytes) {
    return (region){context, address, address + MIN(bytes, UINT64_MAX - address), false};
}

// Fills an empty list with sorted, disjoint regions.
bool regions_infer(const trace *t, region_list *regions, ws_error *error);
