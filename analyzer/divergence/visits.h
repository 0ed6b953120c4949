// Reads a launch as visits to some of its loops, and the records between them.
#pragma once

#include "analyzer/divergence/profile.h"

typedef struct {
    uint64_t address;
    uint32_t iteration, role;
} lane_access;

typedef VECTOR(lane_access) lane_access_list;

typedef struct {
    const loop *loop;
    ws_warp warp;
    uint64_t time;    // of its first record
    uint32_t width;   // the threads that the warp has
    uint32_t present; // the lanes that have run anything so far
    uint32_t trips[WS_LANES];
    lane_access_list accesses[WS_LANES]; // by iteration, then role; only with `on_record`
} loop_visit;

// A warp's calls come in program order, from one thread.
typedef struct {
    const bool *wanted; // by loop; those wanted must not overlap
    bool serial;
    void (*on_visit)(void *context, int thread, const loop_visit *visit);
    // NULL if only trip counts are needed.
    void (*on_record)(void *context, int thread, const ws_warp *warp, const record *r);
    void *context;
} visit_job;

bool read_visits(const launch_profile *p, const visit_job *job, ws_error *error);

static inline void append_record(count_list *words, const record *r) {
    VECTOR_RESERVE(*words, r->words);
    memcpy(words->items + words->count, r, r->words * sizeof(uint64_t));
    words->count += r->words;
}
