// Classes each sector that is loaded by who touched it last, and counts what the caches caught.
#include "analyzer/locality/analysis.h"
#include "base/number.h"

enum { SAME_WARP, SAME_BLOCK, SAME_SM, OTHER_SM, OTHER_LAUNCH, FIRST_USE, CLASSES };
enum { L1_HIT, L2_HIT, NO_HIT, FATES };

static const char *const class_names[CLASSES] = {
    "within a warp", "between warps",    "between blocks on one SM",
    "between SMs",   "between launches", "(first use)"};

typedef struct {
    table *by_launch, *by_pc, *view;
    bool sees_l2;
    pc_counters counts; // by class and fate
    struct {
        count_list last_warps; // by line and sector; 0 if none
        APART_FROM_OTHER_THREADS;
    } shards[HISTORY_SHARDS];
} reuse;

static const column columns[] = {
    {"class", NULL, "", "Who last touched the sector, with a load, a store or an atomic",
     COLUMN_TEXT, 0},
    {"reuses", NULL, "sectors", "Sectors of global loads in this class", COLUMN_COUNT, 0},
    {"caught", "caught in L1", "sectors", "Those that hit in L1, or were on their way to it",
     COLUMN_COUNT, 0},
    {"l2_caught", "caught in L2", "sectors",
     "Those that missed in L1, and hit in L2 or shared a read", COLUMN_COUNT, COLUMN_OPTIONAL},
    {"share", "of loads", "", "Reuses over all sectors loaded; the rest are first uses",
     COLUMN_RATIO, 0},
};

static const column view_columns[] = {
    {"class", NULL, "", "", COLUMN_TEXT, 0},
    {"sectors", NULL, "", "", COLUMN_COUNT, 0},
    {"of loads", NULL, "", "", COLUMN_RATIO, 0},
    {"caught in L1", NULL, "", "", COLUMN_RATIO, 0},
    {"caught in L2", NULL, "", "", COLUMN_RATIO, COLUMN_OPTIONAL},
    {"neither", NULL, "", "", COLUMN_RATIO, COLUMN_OPTIONAL},
};

static void start(void *state, locality_run *run) {
    reuse *r = state;
    r->sees_l2 = global_history_sees_l2(run->setup->gpu);
    r->counts = pc_counters_new((size_t)CLASSES * FATES);
    r->by_launch = add_launch_table(run, "reuse", "Reuse by class", columns, COUNT_OF(columns));
    r->by_pc = add_pc_table(run, "pc_reuse", "Reuse by instruction", columns, COUNT_OF(columns));
    r->by_launch->flags = r->by_pc->flags = TABLE_DATA_ONLY;
    r->view = add_plain_table(run, "reuse", "Who reuses the data, and which cache catches it",
                              view_columns, COUNT_OF(view_columns), TABLE_TEXT_ONLY);
}

static void begin_launch(void *state, locality_run *run) {
    pc_counters_cover(&((reuse *)state)->counts, &run->pcs);
}

// A block stays on one SM, so one that differs in its SM also differs in its number.
static size_t class_of(uint64_t last, uint64_t warp, uint64_t first_of_launch) {
    uint64_t differs = last ^ warp;
    size_t in_launch = (size_t)(differs != 0) + (differs >> WARP_BITS != 0) +
                       ((uint16_t)differs >> WARP_BITS != 0);
    return last >= first_of_launch ? in_launch : OTHER_LAUNCH + (size_t)!last;
}

static void on_global(void *state, const locality_run *run, const global_batch *batch) {
    reuse *r = state;
    unsigned shift = run->layout.line_shift - run->layout.sector_shift;
    count_list *last_warps = &r->shards[batch->shard].last_warps;
    VECTOR_COVER(*last_warps, batch->index->lines.count << shift);
    uint64_t *all_counts = pc_counters_mine(&r->counts);
    for (const global_access *a = batch->accesses; a < batch->accesses + batch->count; a++)
        __builtin_prefetch(last_warps->items + ((size_t)a->number << shift));
    for (const global_access *a = batch->accesses; a < batch->accesses + batch->count; a++) {
        uint32_t pc = a->is_load && run->start.selected ? run->pc_of_site[a->site] : NO_PC;
        uint64_t *counts = all_counts + (size_t)pc * CLASSES * FATES;
        uint64_t *last = last_warps->items + ((size_t)a->number << shift);
        FOR_EACH_BIT (sector, a->sectors) {
            size_t fate =
                a->l1_hits >> sector & 1 ? L1_HIT : L2_HIT + (a->l2_misses >> sector & 1U);
            counts[class_of(last[sector], a->warp, batch->first_warp) * FATES + fate]++;
            last[sector] = a->warp;
        }
    }
}

static uint64_t sum_of(const uint64_t *counts, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += counts[i];
    return sum;
}

static void put_class(const reuse *r, table *out, const uint64_t *counts, size_t c) {
    const uint64_t *fates = counts + c * FATES;
    table_put_text(out, class_names[c]);
    table_put_count(out, sum_of(fates, FATES));
    table_put_count(out, fates[L1_HIT]);
    table_put_count(out, r->sees_l2 ? fates[L2_HIT] : BLANK_COUNT);
    table_put_ratio(out, (double)sum_of(fates, FATES), (double)sum_of(counts, r->counts.width));
}

static void end_launch(void *state, locality_run *run, const launch_outcome *outcome) {
    reuse *r = state;
    uint64_t counts[CLASSES * FATES] = {0};
    pc_counters_gather_launch(&r->counts, &run->pcs, outcome->launch, counts);
    for (size_t c = 0; c < FIRST_USE; c++) {
        put_launch(r->by_launch, run);
        put_class(r, r->by_launch, counts, c);
    }
}

static uint64_t bytes(const void *state, const locality_run *run) {
    (void)run;
    uint64_t sum = 0;
    for (size_t shard = 0; shard < HISTORY_SHARDS; shard++)
        sum += VECTOR_BYTES(((const reuse *)state)->shards[shard].last_warps);
    return sum;
}

static void fill_view(const reuse *r, const uint64_t *total) {
    for (size_t c = 0; c < CLASSES; c++) {
        const uint64_t *fates = total + c * FATES;
        uint64_t sectors = sum_of(fates, FATES);
        if (!sectors)
            continue;
        table_put_text(r->view, class_names[c]);
        table_put_count(r->view, sectors);
        table_put_ratio(r->view, (double)sectors, (double)sum_of(total, r->counts.width));
        for (size_t fate = 0; fate < FATES; fate++)
            table_put_ratio(r->view, (double)fates[fate],
                            fate == L1_HIT || r->sees_l2 ? (double)sectors : 0);
    }
}

static void sum_up(table *summary, const uint64_t *total) {
    uint64_t reuses = sum_of(total, (size_t)FIRST_USE * FATES), caught = 0;
    size_t most = 0;
    for (size_t c = 0; c < FIRST_USE; c++) {
        caught += total[c * FATES + L1_HIT];
        most = sum_of(total + c * FATES, FATES) > sum_of(total + most * FATES, FATES) ? c : most;
    }
    if (reuses)
        table_put_format(
            summary, "%s of what is loaded is reuse, most often %s. L1 catches %s of that.",
            number_percent((double)reuses / (double)sum_of(total, (size_t)CLASSES * FATES)).text,
            class_names[most], number_percent((double)caught / (double)reuses).text);
}

static void finish(void *state, locality_run *run) {
    reuse *r = state;
    uint64_t total[CLASSES * FATES] = {0};
    pc_counters_cover(&r->counts, &run->pcs);
    for (uint32_t pc = 1; pc < run->pcs.rows.groups.count; pc++) {
        const uint64_t *counts = pc_counters_gather(&r->counts, pc, NULL);
        for (size_t i = 0; i < COUNT_OF(total); i++)
            total[i] += counts[i];
        for (size_t c = 0; c < FIRST_USE; c++) {
            if (!sum_of(counts + c * FATES, FATES))
                continue;
            put_pc(r->by_pc, &run->pcs, pc);
            put_class(r, r->by_pc, counts, c);
        }
    }
    fill_view(r, total);
    sum_up(run->summary, total);
    for (size_t shard = 0; shard < HISTORY_SHARDS; shard++)
        free(r->shards[shard].last_warps.items);
    pc_counters_free(&r->counts);
}

const locality_analysis reuse_analysis = {
    .tables = {"reuse", "pc_reuse"},
    .state_bytes = sizeof(reuse),
    .start = start,
    .begin_launch = begin_launch,
    .on_global = on_global,
    .end_launch = end_launch,
    .bytes = bytes,
    .finish = finish,
};
