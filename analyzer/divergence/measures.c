// The columns that every divergence table has after its keys.
#include "analyzer/divergence/survey.h"

// A survey_row's figures, with those that are worked out from several.
typedef struct {
    survey_row row;
    uint64_t bytes_moved, loads, all_lanes, all_requests, conflicts;
} figures;

// A figure, or one over another.
typedef struct {
    column column;
    size_t part, whole;
    unsigned views;
} measure;

#define AT(member) offsetof(figures, member)
#define OF(member) AT(row.totals.counts.member)
#define SUM(name, heading, unit, meaning, part, views)                                             \
    { {name, heading, unit, meaning, COLUMN_COUNT, 0}, part, 0, views }
#define MEAN(name, heading, unit, meaning, part, whole, views)                                     \
    { {name, heading, unit, meaning, COLUMN_REAL, COLUMN_OPTIONAL}, part, whole, views }
#define SHARE(name, heading, meaning, part, whole, views)                                          \
    { {name, heading, "", meaning, COLUMN_RATIO, COLUMN_OPTIONAL}, part, whole, views }

enum { GLOBAL_VIEWS = VIEW_LAUNCHES | VIEW_ACCESSES };

static const measure measures[] = {
    SUM("requests", NULL, "requests", "Warp instructions on global and local memory", OF(requests),
        GLOBAL_VIEWS),
    SUM("sectors", NULL, "sectors", "The distinct sectors of each request, summed", OF(sectors), 0),
    SUM("ideal_sectors", NULL, "sectors", "The same if each request's lanes were packed together",
        OF(ideal_sectors), 0),
    SUM("local_sectors", NULL, "sectors", "Those of the sectors that are of local memory",
        AT(row.local_sectors), 0),
    MEAN("sectors_per_request", "sectors / request", "sectors", "sectors over requests",
         OF(sectors), OF(requests), GLOBAL_VIEWS),
    MEAN("ideal_sectors_per_request", "ideal", "sectors", "ideal_sectors over requests",
         OF(ideal_sectors), OF(requests), GLOBAL_VIEWS),
    SUM("lines", NULL, "lines", "The distinct cache lines of each request, summed", OF(lines), 0),
    SUM("ideal_lines", NULL, "lines", "The same if each request's lanes were packed together",
        OF(ideal_lines), 0),
    SUM("bytes_used", NULL, "bytes", "The distinct bytes of each request, summed", OF(bytes), 0),
    SUM("bytes_moved", NULL, "bytes", "The bytes in its sectors, summed", AT(bytes_moved), 0),
    SHARE("byte_use", "bytes used", "bytes_used over bytes_moved", OF(bytes), AT(bytes_moved),
          GLOBAL_VIEWS),
    MEAN("active_lanes", "active lanes", "lanes", "The mean over all requests, in every space",
         AT(all_lanes), AT(all_requests), GLOBAL_VIEWS | VIEW_SMEM),
    SHARE("full_hit_share", "all hit", "Load requests whose sectors were all in L1 or on their way",
          AT(row.totals.outcomes[HIT_FULLY]), AT(loads), VIEW_LAUNCHES),
    SHARE("partial_hit_share", "some hit", "Load requests that found some of their sectors",
          AT(row.totals.outcomes[HIT_PARTLY]), AT(loads), VIEW_LAUNCHES),
    SHARE("full_miss_share", "none hit", "Load requests that found none of them",
          AT(row.totals.outcomes[MISSED_FULLY]), AT(loads), VIEW_LAUNCHES),
    SUM("smem_requests", "requests", "requests", "Warp instructions on shared memory",
        OF(smem_requests), VIEW_SMEM),
    SUM("smem_wavefronts", "wavefronts", "wavefronts", "Their passes through the banks",
        OF(wavefronts), VIEW_SMEM),
    SUM("ideal_smem_wavefronts", "ideal", "wavefronts", "The same with no bank conflict",
        OF(ideal_wavefronts), VIEW_SMEM),
    SUM("bank_conflicts", "conflicts", "wavefronts", "The wavefronts beyond the ideal",
        AT(conflicts), VIEW_SMEM),
    SUM("atomic_lanes", "operations", "lanes", "Atomic operations, one for each active lane",
        OF(atomic_lanes), VIEW_ATOMICS),
    SUM("colliding_lanes", "colliding in a warp", "lanes",
        "Those whose address a lower lane of the request has too", OF(colliding_lanes),
        VIEW_ATOMICS),
    SUM("busiest_address_lanes", "on the busiest address", "lanes",
        "The most that one instruction aimed at one global address in a launch; estimated",
        AT(row.totals.busiest_address), VIEW_ATOMICS),
};

static const measure balances[] = {
    SHARE("loop_balance", NULL, "In loops, the lanes' trips over those run or waited through",
          AT(row.trips.trips), AT(row.trips.slots), 0),
    SHARE("warp_balance", NULL, "A warp's memory instructions over those of its block's busiest",
          AT(row.work), AT(row.warp_slots), 0),
    SHARE("block_balance", NULL, "A block's memory instructions over those of the busiest block",
          AT(row.work), AT(row.block_slots), 0),
};

static void add_columns(table *out, const measure *list, size_t count, measure_view view) {
    for (size_t i = 0; i < count; i++) {
        column c = list[i].column;
        c.flags |= list[i].views & view ? 0 : COLUMN_DATA_ONLY;
        table_add_column(out, c);
    }
}

void add_measure_columns(table *out, measure_view view) {
    if (view != VIEW_LAUNCHES)
        table_add_column(out, (column){"pattern", NULL, "",
                                       "That of the most sectors or wavefronts", COLUMN_TEXT, 0});
    add_columns(out, measures, COUNT_OF(measures), view);
    if (view == VIEW_LAUNCHES)
        add_columns(out, balances, COUNT_OF(balances), view);
}

static void put_cells(table *out, const measure *list, size_t count, const figures *f) {
    const uint64_t *words = (const uint64_t *)f;
    for (const measure *m = list; m < list + count; m++) {
        uint64_t part = words[m->part / sizeof *words], whole = words[m->whole / sizeof *words];
        if (m->whole)
            table_put_ratio(out, (double)part, (double)whole);
        else
            table_put_count(out, part);
    }
}

void put_measures(table *out, measure_view view, const survey_row *row, uint64_t sector_bytes) {
    const access_counts *c = &row->totals.counts;
    const uint64_t *outcomes = row->totals.outcomes;
    figures f = {*row,
                 c->sectors * sector_bytes,
                 outcomes[HIT_FULLY] + outcomes[HIT_PARTLY] + outcomes[MISSED_FULLY],
                 c->lanes + c->smem_lanes,
                 c->requests + c->smem_requests,
                 c->wavefronts - c->ideal_wavefronts};
    if (view != VIEW_LAUNCHES)
        table_put_text(out, pattern_text(&row->totals).text);
    put_cells(out, measures, COUNT_OF(measures), &f);
    if (view == VIEW_LAUNCHES)
        put_cells(out, balances, COUNT_OF(balances), &f);
}
