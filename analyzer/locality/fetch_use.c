// How much of what each global load fetched into L1 any load read before it left again.
#include "analyzer/locality/analysis.h"
#include "base/number.h"

enum { FETCHED, USED, COUNTS }; // in granules

// For each slot: the granules that were fetched and not yet read, then each sector's fetching PC.
typedef VECTOR(uint32_t) slot_list;

typedef struct {
    table *out;
    pc_counters counts;
    slot_list *sms;
    uint32_t granules_of[1 << MAX_SECTORS_PER_LINE];
} fetch_use;

static const column columns[] = {
    {"fetched_bytes", "bytes fetched", "bytes", "What its misses asked of L2", COLUMN_COUNT, 0},
    {"unused_bytes", "never read", "bytes",
     "What no global load read before it was evicted or overwritten", COLUMN_COUNT, 0},
    {"used", NULL, "", "The share of the fetched bytes that was read", COLUMN_RATIO, 0},
};

static size_t sectors_per_line(line_layout layout) {
    return (size_t)1 << (layout.line_shift - layout.sector_shift);
}

static void start(void *state, locality_run *run) {
    fetch_use *f = state;
    f->out = add_pc_table(run, "fetch_use", "Data fetched into L1 and never read", columns,
                          COUNT_OF(columns));
    f->out->text_rows = FEW_TEXT_ROWS;
    f->counts = pc_counters_new(COUNTS);
    f->sms = NEW(slot_list, run->setup->gpu->sms);
    for (uint32_t sectors = 0; sectors < 1U << sectors_per_line(run->layout); sectors++)
        f->granules_of[sectors] = granules_of(run->layout, sectors);
}

static void begin_launch(void *state, locality_run *run) {
    pc_counters_cover(&((fetch_use *)state)->counts, &run->pcs);
}

static void load_slot(const fetch_use *f, const l1_access *a, uint32_t pc, uint32_t *slot,
                      uint64_t *counts) {
    uint32_t *unread = slot, *fetchers = slot + 1, fetched = f->granules_of[a->misses];
    uint32_t first_read = a->granules & *unread & ~fetched;
    FOR_EACH_BIT (sector, first_read ? a->sectors : 0)
        counts[(size_t)fetchers[sector] * COUNTS + USED] +=
            lane_count(first_read & f->granules_of[1U << sector]);
    FOR_EACH_BIT (sector, a->misses)
        fetchers[sector] = pc;
    *unread |= fetched;
}

static void on_l1(void *state, const locality_run *run, const l1_batch *batch) {
    fetch_use *f = state;
    slot_list *slots = &f->sms[batch->sm];
    uint64_t *counts = pc_counters_mine(&f->counts);
    size_t stride = 1 + sectors_per_line(run->layout);
    for (const l1_access *a = batch->accesses; a < batch->accesses + batch->count; a++) {
        uint32_t pc = run->start.selected ? run->pc_of_site[a->site] : NO_PC;
        if (a->is_global_load && a->misses) {
            uint32_t fetched = f->granules_of[a->misses];
            counts[(size_t)pc * COUNTS + FETCHED] += lane_count(fetched);
            counts[(size_t)pc * COUNTS + USED] += lane_count(fetched & a->granules);
        }
        if (a->slot == NO_SLOT)
            continue;
        VECTOR_COVER(*slots, (a->slot + 1) * stride);
        uint32_t *slot = slots->items + a->slot * stride;
        if (a->allocated)
            *slot = 0;
        if (a->is_global_load)
            load_slot(f, a, pc, slot, counts);
        *slot &= ~a->granules;
    }
}

static uint64_t bytes(const void *state, const locality_run *run) {
    uint64_t sum = 0;
    for (size_t sm = 0; sm < run->setup->gpu->sms; sm++)
        sum += VECTOR_BYTES(((const fetch_use *)state)->sms[sm]);
    return sum;
}

static void put_row(table *out, const locality_run *run, uint32_t pc, const uint64_t *counts) {
    put_pc(out, &run->pcs, pc);
    table_put_count(out, counts[FETCHED] << run->layout.granule_shift);
    table_put_count(out, (counts[FETCHED] - counts[USED]) << run->layout.granule_shift);
    table_put_ratio(out, (double)counts[USED], (double)counts[FETCHED]);
}

static void finish(void *state, locality_run *run) {
    fetch_use *f = state;
    uint64_t total[COUNTS] = {0};
    pc_counters_cover(&f->counts, &run->pcs);
    for (uint32_t pc = 1; pc < run->pcs.rows.groups.count; pc++) {
        const uint64_t *counts = pc_counters_gather(&f->counts, pc, total);
        if (counts[FETCHED])
            put_row(f->out, run, pc, counts);
    }
    table_sort(f->out, "unused_bytes", true);
    if (table_rows(f->out) > 1) {
        table_begin_total(f->out);
        put_row(f->out, run, NO_PC, total);
    }
    if (total[FETCHED])
        table_put_format(run->summary, "%s of the bytes fetched into L1 are read.",
                         number_percent((double)total[USED] / (double)total[FETCHED]).text);
    f->out->flags |= total[USED] < total[FETCHED] ? 0 : TABLE_DATA_ONLY;
    for (size_t sm = 0; sm < run->setup->gpu->sms; sm++)
        free(f->sms[sm].items);
    free(f->sms);
    pc_counters_free(&f->counts);
}

const locality_analysis fetch_use_analysis = {
    .tables = {"fetch_use"},
    .state_bytes = sizeof(fetch_use),
    .start = start,
    .begin_launch = begin_launch,
    .on_l1 = on_l1,
    .bytes = bytes,
    .finish = finish,
};
