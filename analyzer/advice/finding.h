// A fault that a rule suspects in one launch, and the finding that sums it over a kernel's.
#pragma once

#include "analyzer/advice/cost.h"

typedef enum {
    UNEVEN_LOOP,
    STRUCTURES,
    STRIDED_ACCESS,
    MISALIGNED_ACCESS,
    SCATTERED_ACCESS,
    PADDABLE_CONFLICTS,
    BANK_CONFLICTS,
    INDEXED_LOCAL_ARRAY,
    LOCAL_MEMORY,
    CONTENDED_ATOMIC,
    FAULTS
} fault;

// What the wording needs. All but the totals and trips are the first launch's.
typedef struct {
    fault fault;
    size_t launch;
    const ws_site *site; // the one to point at
    uint32_t array;
    access_totals totals;
    trip_counts trips;
    uint32_t fields;         // of STRUCTURES
    uint64_t offset;         // of MISALIGNED_ACCESS, past a sector's start; 0 if it varies
    uint64_t pitch, padding; // of PADDABLE_CONFLICTS
    uint64_t local_bytes;    // per thread
} evidence;

typedef struct {
    evidence evidence;
    VECTOR(uint32_t) sites;
    uint64_t first_pc;
    double cost;     // of its sites
    double bound;    // the saving if they were ideal
    double overtime; // what it adds to the launch's cost, beyond its sites' own
    size_t finding;
} suspect;

typedef VECTOR(suspect) suspect_list;

// ---- rules.c ----

// Adds the suspects of a launch whose loops are known.
void find_suspects(const launch_profile *p, const counters *replayed, suspect_list *suspects);

// ---- wording.c ----

// Puts the cells `finding`, `evidence` and `change`.
void put_wording(table *out, const evidence *e, const gpu *g);
