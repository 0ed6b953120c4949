// Reads a whole trace, without a replay, for what each instruction touches in global memory.
// A footprint takes a few bits for each line where lines are dense, and up to 32 bytes where not.
#pragma once

#include "analyzer/footprint/line_set.h"
#include "analyzer/footprint/pc_survey.h"

// The first address that is touched from `from` on, which is past the line's start; or UINT64_MAX.
static inline uint64_t address_from(line_layout layout, const ws_launch *launch, line_access part,
                                    uint64_t from) {
    uint64_t start = (part.line << layout.line_shift) - global_origin(launch->context);
    uint64_t skipped = ((from - start - 1) >> layout.granule_shift) + 1;
    if (from <= start || skipped >= GRANULES_PER_LINE || !(part.granules &= UINT32_MAX << skipped))
        return UINT64_MAX;
    return part_address(layout, launch, part);
}

typedef struct {
    uint64_t block;
    uint32_t site_number;
    const ws_site *site;
    const line_access *lines;
    uint32_t line_count;
} scanned_request;

typedef enum { OF_NOTHING, OF_LINES, OF_SECTORS } footprint_unit;

// By kernel and site, over all launches.
typedef line_set **footprints;

// Any hook may be NULL.
typedef struct {
    footprint_unit unit;
    bool with_writes; // otherwise only loads are seen
    void (*before_launch)(void *context, size_t launch);
    // On many threads, in no particular order.
    void (*on_request)(void *context, int thread, const scanned_request *q);
    // Returns the bytes by which what the caller keeps has grown.
    uint64_t (*after_launch)(void *context, size_t launch, const line_set *by_site);
    // The bytes that one thread's on_request holds for this launch.
    uint64_t (*thread_bytes)(void *context, int thread);
    void *context;
    footprints totals; // each launch's are added to these, unless NULL
} footprint_job;

bool footprint_scan(const pc_survey *survey, const footprint_job *job, ws_error *error);

footprints footprints_new(const trace *t);
void footprints_free(const trace *t, footprints sets);
// Of the sites that are `wanted`. Free it.
line_set footprint_union(const trace_kernel *kernel, const line_set *by_site,
                         bool (*wanted)(const ws_site *site));
