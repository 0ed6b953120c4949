#include "analyzer/caches/counters.h"

enum { COUNTER_WORDS = sizeof(counters) / sizeof(uint64_t) };

void counters_add(counters *sum, const counters *more) {
    for (size_t i = 0; i < COUNTER_WORDS; i++)
        ((uint64_t *)sum)[i] += ((const uint64_t *)more)[i];
}

// A column is a member of `counters`, or is worked out by `put`.
typedef struct {
    column column;
    size_t member;
    void (*put)(table *t, const counters *c);
} counter_column;

static void put_load_misses(table *t, const counters *c) {
    table_put_count(t, load_misses(&c->l1_loads));
}

static void put_load_miss_rate(table *t, const counters *c) {
    table_put_ratio(t, (double)load_misses(&c->l1_loads), (double)c->traffic[GLOBAL_LOAD].sectors);
}

static void put_store_misses(table *t, const counters *c) {
    table_put_count(t, c->traffic[GLOBAL_STORE].sectors - c->l1_store_hits);
}

static void put_local_load_hits(table *t, const counters *c) {
    table_put_count(t, c->l1_local_loads.hits + c->l1_local_loads.pending_hits);
}

static void put_l2_read_hit_rate(table *t, const counters *c) {
    table_put_ratio(t, (double)c->l2_read_hits, (double)c->l2_read_sectors);
}

#define SHOWN(name, heading, unit, meaning, member)                                                \
    { {name, heading, unit, meaning, COLUMN_COUNT, 0}, offsetof(counters, member), NULL }
#define COUNTED(name, unit, meaning, member)                                                       \
    {                                                                                              \
        {name, NULL, unit, meaning, COLUMN_COUNT, COLUMN_DATA_ONLY}, offsetof(counters, member),   \
            NULL                                                                                   \
    }
#define DERIVED(name, meaning, put)                                                                \
    { {name, NULL, "sectors", meaning, COLUMN_COUNT, COLUMN_DATA_ONLY}, 0, put }
#define RATE(name, heading, meaning, put)                                                          \
    { {name, heading, "", meaning, COLUMN_RATIO, 0}, 0, put }
#define REQUESTS(name, what, kind)                                                                 \
    COUNTED(name "_requests", "requests", "Warp instructions with an active lane: " what,          \
            traffic[kind].requests)
#define SECTORS(name, what, kind)                                                                  \
    COUNTED(name "_sectors", "sectors", "The distinct sectors of each request, summed: " what,     \
            traffic[kind].sectors)
#define WAVEFRONTS(name, kind)                                                                     \
    COUNTED("smem_" name "_wavefronts", "wavefronts",                                              \
            "Passes through the shared-memory banks, for " name "s", smem_wavefronts[kind])

static const counter_column columns[] = {
    REQUESTS("load", "global loads", GLOBAL_LOAD),
    SHOWN("load_sectors", "load sectors", "sectors",
          "The distinct sectors of each request, summed: global loads",
          traffic[GLOBAL_LOAD].sectors),
    REQUESTS("store", "global stores", GLOBAL_STORE),
    SECTORS("store", "global stores", GLOBAL_STORE),
    REQUESTS("atomic", "global atomics and reductions", GLOBAL_ATOMIC),
    SECTORS("atomic", "global atomics and reductions", GLOBAL_ATOMIC),
    REQUESTS("local_load", "local loads", LOCAL_LOAD),
    SECTORS("local_load", "local loads", LOCAL_LOAD),
    REQUESTS("local_store", "local stores", LOCAL_STORE),
    SECTORS("local_store", "local stores", LOCAL_STORE),
    WAVEFRONTS("load", WS_LOAD),
    WAVEFRONTS("store", WS_STORE),
    WAVEFRONTS("atomic", WS_ATOMIC),
    COUNTED("l1_load_hits", "sectors", "Loaded sectors that were in L1", l1_loads.hits),
    COUNTED("l1_load_pending_hits", "sectors", "Loaded sectors that were on their way to L1",
            l1_loads.pending_hits),
    COUNTED("l1_load_sector_misses", "sectors", "Loaded sectors missing from a line that L1 had",
            l1_loads.sector_misses),
    COUNTED("l1_load_line_misses", "sectors",
            "The first loaded sector of each line that L1 lacked; the others are sector misses",
            l1_loads.line_misses),
    COUNTED("l1_load_bypasses", "sectors", "Loaded sectors that went past L1", l1_loads.bypasses),
    DERIVED("l1_load_misses", "Sector misses, line misses and bypasses", put_load_misses),
    RATE("l1_load_miss_rate", "L1 load miss rate", "l1_load_misses over load_sectors",
         put_load_miss_rate),
    COUNTED("l1_store_hits", "sectors", "Stored sectors that were in L1", l1_store_hits),
    DERIVED("l1_store_misses", "Stored sectors that were not in L1", put_store_misses),
    DERIVED("l1_local_load_hits", "Sectors of local loads that were in L1 or on their way",
            put_local_load_hits),
    SHOWN("l2_read_sectors", "L2 read sectors", "sectors", "Sectors that the SMs read from L2",
          l2_read_sectors),
    COUNTED("l2_read_hits", "sectors", "Those that were in the SM's partition of L2", l2_read_hits),
    RATE("l2_read_hit_rate", "L2 read hit rate", "l2_read_hits over l2_read_sectors",
         put_l2_read_hit_rate),
    COUNTED("l2_merged_reads", "sectors",
            "L1 misses that joined another SM's read, and so are not among l2_read_sectors",
            l2_merged_reads),
    COUNTED("l2_write_sectors", "sectors", "Sectors that the SMs wrote to L2", l2_write_sectors),
    COUNTED("l2_write_allocations", "sectors",
            "Written sectors that L2 lacked, which NVIDIA's counters call hits",
            l2_write_allocations),
    COUNTED("l2_atomic_sectors", "sectors", "Sectors that atomics changed in L2",
            l2_atomic_sectors),
    SHOWN("dram_read_sectors", "DRAM read sectors", "sectors", "Sectors read from DRAM",
          dram_read_sectors),
    SHOWN("dram_write_sectors", "DRAM write sectors", "sectors",
          "Sectors written to DRAM; those still dirty at the end are not counted",
          dram_write_sectors),
};

void counters_add_columns(table *t) {
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(t, columns[i].column);
}

void counters_put(table *t, const counters *c) {
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (columns[i].put)
            columns[i].put(t, c);
        else
            table_put_count(t, ((const uint64_t *)c)[columns[i].member / sizeof(uint64_t)]);
    }
}
