// Why each sector that a global load missed in L1 was not there.
#include "analyzer/footprint/line_set.h"
#include "analyzer/locality/analysis.h"
#include "base/number.h"

// The first SHOWN are columns.
enum { MISSES, COLD, CAPACITY, CONFLICT, SECTOR, FLUSH, BYPASS, SHOWN, LOADED = SHOWN, COUNTS };

typedef struct {
    table *by_launch, *by_pc;
    pc_counters counts;
    uint64_t total[COUNTS];
    line_set *flushed; // by SM: the sectors that it has had and lost to anything but an eviction
} miss_causes;

static const column columns[SHOWN] = {
    {"misses", NULL, "sectors", "Sectors of global loads that missed in L1", COLUMN_COUNT, 0},
    {"cold", NULL, "sectors", "The SM had never had the sector, and lacked its line", COLUMN_COUNT,
     0},
    {"capacity", NULL, "sectors", "Evicted, as from a fully associative LRU cache of this size",
     COLUMN_COUNT, 0},
    {"conflict", NULL, "sectors",
     "Evicted, though a fully associative LRU cache would have kept it", COLUMN_COUNT, 0},
    {"sector", NULL, "sectors", "The SM had never had the sector, but had its line", COLUMN_COUNT,
     0},
    {"flush", NULL, "sectors", "Lost when L1 was emptied, or invalidated by another access",
     COLUMN_COUNT, COLUMN_OPTIONAL},
    {"bypass", NULL, "sectors", "The load or the policy went past the cache", COLUMN_COUNT,
     COLUMN_OPTIONAL},
};

static void start(void *state, locality_run *run) {
    miss_causes *m = state;
    m->counts = pc_counters_new(COUNTS);
    m->flushed = NEW(line_set, run->setup->gpu->sms);
    m->by_launch =
        add_launch_table(run, "miss_causes", "Why loads miss in L1, by launch", columns, SHOWN);
    m->by_pc =
        add_pc_table(run, "pc_miss_causes", "Why loads miss in L1, worst first", columns, SHOWN);
}

static void begin_launch(void *state, locality_run *run) {
    miss_causes *m = state;
    pc_counters_cover(&m->counts, &run->pcs);
    for (size_t sm = 0; run->start.l1_emptied && sm < run->setup->gpu->sms; sm++) {
        const l1_batch *past = &run->l1->sms[sm];
        for (uint32_t i = 0; i < past->index.lines.count; i++)
            sector_set_add(&m->flushed[sm], run->layout, past->index.lines.items[i],
                           lru_stack_sectors(&past->stack, i));
    }
}

static void count_load(const locality_run *run, line_set *flushed, const l1_access *a,
                       uint64_t *counts) {
    counts[LOADED] += lane_count(a->sectors);
    if (!a->misses)
        return;
    counts[MISSES] += lane_count(a->misses);
    if (a->bypassed) {
        counts[BYPASS] += lane_count(a->misses);
        return;
    }
    uint32_t lost = lost_sectors(a), absent = a->misses & ~lost;
    if (lost) {
        uint64_t lines = run->l1->own_lines;
        uint32_t kept = sectors_kept(a->found.needs, lost, need_of(lines, lines));
        counts[CONFLICT] += lane_count(kept);
        counts[CAPACITY] += lane_count(lost & ~kept);
    }
    if (absent) {
        uint32_t had = a->invalidated | sector_set_find(flushed, run->layout, a->line, absent);
        counts[FLUSH] += lane_count(had);
        counts[a->allocated ? COLD : SECTOR] += lane_count(absent & ~had);
    }
}

static void on_l1(void *state, const locality_run *run, const l1_batch *batch) {
    miss_causes *m = state;
    uint64_t *counts = pc_counters_mine(&m->counts);
    for (const l1_access *a = batch->accesses; a < batch->accesses + batch->count; a++) {
        if (a->is_global_load && run->start.selected)
            count_load(run, &m->flushed[batch->sm], a,
                       counts + (size_t)run->pc_of_site[a->site] * COUNTS);
        if (UNLIKELY(a->effect == EFFECT_INVALIDATES))
            sector_set_add(&m->flushed[batch->sm], run->layout, a->line,
                           sectors_kept(a->found.needs, a->sectors, NEVER_USED));
    }
}

static void end_launch(void *state, locality_run *run, const launch_outcome *outcome) {
    miss_causes *m = state;
    uint64_t counts[COUNTS] = {0};
    pc_counters_gather_launch(&m->counts, &run->pcs, outcome->launch, counts);
    put_launch(m->by_launch, run);
    put_counts(m->by_launch, counts, SHOWN);
    for (size_t i = 0; i < COUNTS; i++)
        m->total[i] += counts[i];
}

static uint64_t bytes(const void *state, const locality_run *run) {
    uint64_t sum = 0;
    for (size_t sm = 0; sm < run->setup->gpu->sms; sm++)
        sum += line_set_bytes(&((const miss_causes *)state)->flushed[sm]);
    return sum;
}

static void sum_up(table *summary, const uint64_t *total) {
    double loaded = (double)total[LOADED];
    uint64_t ideal = total[MISSES] - total[CAPACITY] - total[CONFLICT];
    if (!total[LOADED])
        table_put_text(summary, "These launches load nothing from global memory.");
    else
        table_put_format(summary,
                         "L1 misses %s of the %s sectors loaded. If it never evicted, it would "
                         "miss %s.",
                         number_percent((double)total[MISSES] / loaded).text,
                         number_grouped(total[LOADED]).text,
                         number_percent((double)ideal / loaded).text);
}

static void finish(void *state, locality_run *run) {
    miss_causes *m = state;
    sum_up(run->summary, m->total);
    size_t launches = table_rows(m->by_launch);
    m->by_launch->flags |=
        launches > 1 && launches <= m->by_launch->text_rows ? 0 : TABLE_DATA_ONLY;
    pc_counters_cover(&m->counts, &run->pcs);
    for (uint32_t pc = 1; pc < run->pcs.rows.groups.count; pc++) {
        const uint64_t *counts = pc_counters_gather(&m->counts, pc, NULL);
        if (counts[MISSES]) {
            put_pc(m->by_pc, &run->pcs, pc);
            put_counts(m->by_pc, counts, SHOWN);
        }
    }
    table_sort(m->by_pc, "misses", true);
    if (table_rows(m->by_pc) > 1) {
        table_begin_total(m->by_pc);
        put_pc(m->by_pc, &run->pcs, NO_PC);
        put_counts(m->by_pc, m->total, SHOWN);
    }
    for (size_t sm = 0; sm < run->setup->gpu->sms; sm++)
        line_set_free(&m->flushed[sm]);
    free(m->flushed);
    pc_counters_free(&m->counts);
}

const locality_analysis miss_cause_analysis = {
    .tables = {"miss_causes", "pc_miss_causes"},
    .needs = NEEDS_STACKS,
    .state_bytes = sizeof(miss_causes),
    .start = start,
    .begin_launch = begin_launch,
    .on_l1 = on_l1,
    .end_launch = end_launch,
    .bytes = bytes,
    .finish = finish,
};
