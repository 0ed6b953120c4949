// What one instruction did to one array, in a launch.
#pragma once

#include "analyzer/divergence/totals.h"
#include "analyzer/footprint/arrays.h"
#include "base/hash.h"

typedef union {
    record packed;
    uint64_t room[RECORD_MAX_WORDS];
} record_buffer;

typedef struct {
    uint32_t site, array; // NO_ARRAY outside global memory
    access_totals totals;
    count_list by_sectors, by_lines;    // requests
    uint64_t lowest, highest;           // addresses
    uint64_t least_phase, most_phase;   // of strided requests: the address modulo the stride
    number_map *strides;                // their weights, apart from the run in `totals`
    count_list atomics;                 // lanes, by a hash of their address
    uint64_t sample_cost, sample_block; // which decide between threads' samples
    record_buffer sample;               // the first of the costliest requests
} site_use;

// For one thread.
typedef struct {
    VECTOR(site_use) uses;
    number_map *places; // in `uses` and from 1, by site and array
    struct recent_use {
        array_range range;
        size_t place;
    } * recent; // by site
} use_set;

use_set use_set_of(size_t sites);
void use_set_free(use_set *set);
// Adds the use if it is new.
size_t use_place(use_set *set, uint32_t site, uint32_t array);

// A request counts towards the array of its first lane.
ALWAYS_INLINE site_use *use_of(use_set *set, const array_map *map, uint32_t site_number,
                               const ws_site *site, uint64_t address) {
    struct recent_use *recent = &set->recent[site_number];
    if (UNLIKELY(address - recent->range.begin >= recent->range.end - recent->range.begin)) {
        recent->range = site->space == WS_GLOBAL ? array_range_at(map, address)
                                                 : (array_range){0, UINT64_MAX, NO_ARRAY};
        recent->place = use_place(set, site_number, recent->range.array);
    }
    return &set->uses.items[recent->place];
}

void use_count(site_use *use, const record *r, const ws_site *site, const access_facts *facts,
               uint64_t block);
// `more` keeps its memory.
void use_merge(site_use *sum, site_use *more);
// Works out the main stride and the busiest address, once all is counted.
void use_settle(site_use *use);
