// Seeded traces, their locality tables, and a plain list of their accesses to check those against.
#pragma once

#include "analyzer/locality/locality.h"
#include "tests/support/replayed.h"

// The seeded trace's sites. Site i has PC 16 i, and all lie within the first SEEDED_LINES lines.
enum { FIRST_LOAD, SECOND_LOAD, WIDE_LOAD, SKIPPING_LOAD, A_STORE, AN_ATOMIC, LOCAL_LOAD_SITE };
enum { SEEDED_SITES = LOCAL_LOAD_SITE + 1, SEEDED_LAUNCHES = 3, SEEDED_LINES = 512 };

// With `records` in each launch, after a host copy.
trace *seeded_trace(uint64_t seed, size_t records, bool with_writes);

typedef struct {
    size_t launch, order;
    uint64_t time, block;
    uint32_t sm, warp, site;
    line_access part;
    l1_outcome outcome;
} seen_access;

typedef struct {
    VECTOR(seen_access) list; // in the order of the clock
    size_t launch;
} seen_accesses;

// Free `list.items`.
seen_accesses accesses_of(const trace *t, const gpu *g, replay_options options);

// All the tables, on two threads. The shared PCs are FIRST_LOAD and WIDE_LOAD.
results *locality_of(const trace *t, const gpu *g, replay_options options);
