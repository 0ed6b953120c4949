// Traces of one access after another, from CPUs and object stores. Each becomes one launch of one
// thread, for the flat preset.
#pragma once

#include "base/hash.h"
#include "traces/import/importer.h"

typedef struct {
    importer *im;
    source *in;
    import_launch launch;
    uint64_t pc;      // of the accesses that follow; 0 in a format without PCs
    uint64_t fetches; // instruction fetches so far, which become gaps
    uint64_t fetches_written;
    number_map *large_ids;
} scalar_trace;

// `flags` are the launch's. Call scalar_end whether or not reading fails.
scalar_trace scalar_begin(importer *im, source *in, uint32_t flags);
bool scalar_access(scalar_trace *s, ws_kind kind, uint64_t address, uint64_t bytes);
// A read of an object, which is given a cache line of its own.
bool scalar_object(scalar_trace *s, uint64_t id);
bool scalar_end(scalar_trace *s);
