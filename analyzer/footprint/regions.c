#include "analyzer/footprint/regions.h"

#include "traces/launch_reader.h"

#include <omp.h>

// cudaMalloc aligns to this, so addresses within one such unit belong to one array.
enum { ALLOCATION_UNIT = 256 };

typedef struct {
    uint64_t lowest, highest;
} extent;

typedef struct {
    const ws_site *sites;
    size_t site_count;
    extent *extents; // by thread, then site
} extent_scan;

static int by_start(const void *left, const void *right) {
    const region *a = left, *b = right;
    return a->context != b->context ? ORDER_OF(a->context, b->context)
                                    : ORDER_OF(a->begin, b->begin);
}

// Regions that merely touch stay apart: arrays are often allocated back to back.
static void join_overlapping(region_list *list) {
    VECTOR_SORT(*list, by_start);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (kept && !region_precedes(&list->items[kept - 1], &list->items[i]))
            list->items[kept - 1].end = MAX(list->items[kept - 1].end, list->items[i].end);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

static void widen_extents(void *context, int thread, const record_run *run) {
    extent_scan *scan = context;
    extent *extents = scan->extents + (size_t)thread * scan->site_count;
    uint64_t scratch[WS_LANES] = {0};
    FOR_EACH_RECORD (r, run) {
        const ws_site *site = &scan->sites[r->site];
        if (site->space != WS_GLOBAL || site->kind == WS_BARRIER)
            continue;
        const uint64_t *addresses = record_addresses(r, scratch);
        extent seen = extents[r->site];
        for (uint32_t i = 0, lanes = lane_count(r->mask); i < lanes; i++)
            seen = (extent){MIN(seen.lowest, addresses[i]), MAX(seen.highest, addresses[i])};
        extents[r->site] = seen;
    }
}

static bool add_site_extents(const trace *t, size_t launch, region_list *touched, ws_error *error) {
    size_t threads = (size_t)omp_get_max_threads(), sites = t->launches.items[launch].sites;
    extent_scan scan = {trace_kernel_of(t, launch)->sites.items, sites,
                        NEW(extent, threads * sites)};
    for (size_t i = 0; i < threads * sites; i++)
        scan.extents[i].lowest = UINT64_MAX;
    bool ok = launch_scan(t, launch, widen_extents, &scan, error);
    for (size_t site = 0; site < sites; site++) {
        extent all = scan.extents[site];
        for (size_t i = site + sites; i < threads * sites; i += sites)
            all = (extent){MIN(all.lowest, scan.extents[i].lowest),
                           MAX(all.highest, scan.extents[i].highest)};
        if (all.lowest > all.highest)
            continue;
        region covered = region_at(t->launches.items[launch].info.context,
                                   all.highest - all.highest % ALLOCATION_UNIT, ALLOCATION_UNIT);
        covered.begin = all.lowest - all.lowest % ALLOCATION_UNIT;
        VECTOR_PUSH(*touched, covered);
    }
    free(scan.extents);
    return ok;
}

// Adds what is left of `touched` around the copies, with which `regions` starts.
static void add_uncopied(region_list *regions, const region_list *touched) {
    size_t copies = regions->count, first = 0;
    for (size_t i = 0; i < touched->count; i++) {
        region rest = touched->items[i];
        while (first < copies && region_precedes(&regions->items[first], &rest))
            first++;
        for (size_t c = first; c < copies && !region_precedes(&rest, &regions->items[c]); c++) {
            region copy = regions->items[c];
            if (rest.begin < copy.begin)
                VECTOR_PUSH(*regions, (region){rest.context, rest.begin, copy.begin, false});
            rest.begin = copy.end;
        }
        bool only_padding = rest.begin % ALLOCATION_UNIT && rest.end - rest.begin < ALLOCATION_UNIT;
        if (rest.begin < rest.end && !only_padding)
            VECTOR_PUSH(*regions, rest);
    }
}

bool regions_infer(const trace *t, region_list *regions, ws_error *error) {
    for (size_t i = 0; i < t->events.count; i++) {
        const ws_event *event = &t->events.items[i].info;
        region copy = region_at(event->context, event->address, event->bytes);
        copy.copied = true;
        if (event->kind != WS_FREE && copy.begin < copy.end)
            VECTOR_PUSH(*regions, copy);
    }
    join_overlapping(regions);

    region_list touched = {0};
    bool ok = true;
    for (size_t launch = 0; ok && launch < t->launches.count; launch++)
        ok = add_site_extents(t, launch, &touched, error);
    join_overlapping(&touched);
    add_uncopied(regions, &touched);
    VECTOR_SORT(*regions, by_start);
    free(touched.items);
    return ok;
}
