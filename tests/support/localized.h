// Seeded traces, and their locality tables.
#pragma once

#include "analyzer/locality/locality.h"
#include "tests/support/seen_accesses.h"

// The seeded trace's sites. Site i has PC 16 i, and all lie within the first SEEDED_LINES lines.
enum { FIRST_LOAD, SECOND_LOAD, WIDE_LOAD, SKIPPING_LOAD, A_STORE, AN_ATOMIC, LOCAL_LOAD_SITE };
enum { SEEDED_SITES = LOCAL_LOAD_SITE + 1, SEEDED_LAUNCHES = 3, SEEDED_LINES = 512 };

// With `records` in each launch, after a host copy.
trace *seeded_trace(uint64_t seed, size_t records, bool with_writes);

// All the tables, on two threads. The shared PCs are FIRST_LOAD and WIDE_LOAD.
results *locality_of(const trace *t, const gpu *g, replay_options options);
