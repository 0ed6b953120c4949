#include "plots/report/metrics.h"

#define OPTIONAL(heading, unit, meaning, type)                                                     \
    { heading, heading, unit, meaning, type, COLUMN_OPTIONAL }

static const column columns[METRIC_END] = {
    OPTIONAL("share of time", "", "Of the estimated cycles of all kernels", COLUMN_RATIO),
    {"estimated time", NULL, "", "Against the first row", COLUMN_RATIO,
     COLUMN_OPTIONAL | COLUMN_CHANGE},
    OPTIONAL("requests", "", "Warp instructions on global or local memory", COLUMN_REAL),
    OPTIONAL("sectors per request", "", "4 is a warp of neighbouring 4-byte words; 32 is scattered",
             COLUMN_REAL),
    OPTIONAL("loaded", "bytes", "The sectors that global and local loads asked for", COLUMN_REAL),
    OPTIONAL("stored", "bytes", "The sectors that stores and atomics wrote to", COLUMN_REAL),
    OPTIONAL("L1 miss rate", "", "The share of global load sectors that went on to L2",
             COLUMN_RATIO),
    OPTIONAL("missed", "bytes", "The global load sectors that missed L1", COLUMN_REAL),
    {"change in misses", NULL, "", "Against the first row", COLUMN_RATIO, COLUMN_CHANGE},
    OPTIONAL("L2 hit rate", "", "The share of read sectors that L2 held", COLUMN_RATIO),
    OPTIONAL("L2 traffic", "bytes", "Read from and written to L2 by the SMs", COLUMN_REAL),
    OPTIONAL("share of L2 traffic", "", "Of this kernel's reads and writes at L2", COLUMN_RATIO),
    OPTIONAL("DRAM traffic", "bytes", "Read from and written to DRAM", COLUMN_REAL),
    OPTIONAL("smem wavefronts", "", "Passes through shared memory; bank conflicts add more",
             COLUMN_REAL),
};

#define LOADED NAMES("load_sectors", "local_load_sectors")
#define STORED NAMES("store_sectors", "atomic_sectors", "local_store_sectors")
#define REQUESTS                                                                                   \
    NAMES("load_requests", "store_requests", "atomic_requests", "local_load_requests",             \
          "local_store_requests")

// Blank counters, such as those of a policy that only bounds the misses, give NaN.
static double l2_sectors(const table *t, size_t row) {
    return table_real(t, row, "l2_read_sectors") + row_sum(t, row, L2_WRITES);
}

double metric_value(view *v, metric m, const table *t, size_t row) {
    switch (m) {
    case METRIC_TIME_SHARE:
        return table_real(t, row, "est_cycles") / column_sum(t, "est_cycles");
    case METRIC_TIME_CHANGE:
        return table_real(t, row, "est_cycles") / table_real(t, 0, "est_cycles") - 1;
    case METRIC_REQUESTS:
        return row_sum(t, row, REQUESTS);
    case METRIC_SECTORS_PER_REQUEST:
        return (row_sum(t, row, LOADED) + row_sum(t, row, STORED)) / row_sum(t, row, REQUESTS);
    case METRIC_LOADED:
        return row_sum(t, row, LOADED) * v->sector_bytes;
    case METRIC_STORED:
        return row_sum(t, row, STORED) * v->sector_bytes;
    case METRIC_L1_MISS_RATE:
        return l1_miss_rate(t, row);
    case METRIC_MISSED:
        return table_real(t, row, "l1_load_misses") * v->sector_bytes;
    case METRIC_MISS_CHANGE:
        return table_real(t, row, "l1_load_misses") / table_real(t, 0, "l1_load_misses") - 1;
    case METRIC_L2_HIT_RATE:
        return l2_hit_rate(t, row);
    case METRIC_L2_TRAFFIC:
        return l2_sectors(t, row) * v->l2_sector_bytes;
    case METRIC_L2_SHARE:
        return l2_sectors(t, row) /
               (column_sum(t, "l2_read_sectors") + column_sum(t, "l2_write_sectors") +
                column_sum(t, "l2_atomic_sectors"));
    case METRIC_DRAM_TRAFFIC:
        return (table_real(t, row, "dram_read_sectors") +
                row_sum(t, row, NAMES("dram_write_sectors"))) *
               v->l2_sector_bytes;
    default:
        return row_sum(
            t, row,
            NAMES("smem_load_wavefronts", "smem_store_wavefronts", "smem_atomic_wavefronts"));
    }
}

bool has_traffic(const table *counters) {
    return has_counters(counters) && !isnan(table_real(counters, 0, "dram_read_sectors"));
}

void add_metric_columns(table *t, const metric *metrics) {
    for (; *metrics != METRIC_END; metrics++)
        table_add_column(t, columns[*metrics]);
}

void put_metrics(view *v, table *t, const metric *metrics, const table *counters, size_t row) {
    for (; *metrics != METRIC_END; metrics++) {
        double value = row == NO_ROW ? NAN : metric_value(v, *metrics, counters, row);
        bool is_rate = columns[*metrics].type == COLUMN_RATIO;
        table_put_real(t, value == 0 && !is_rate ? NAN : value);
    }
}

table *metric_table(view *v, const table *counters, const char *const *keys,
                    const metric *metrics) {
    table *t = view_new_table(v);
    for (const char *const *key = keys; *key; key++) {
        if (has_column(counters, *key)) {
            column c = counters->columns.items[table_column(counters, *key)];
            c.flags &= ~(unsigned)COLUMN_DATA_ONLY;
            table_add_column(t, c);
        }
    }
    size_t key_count = t->columns.count;
    add_metric_columns(t, metrics);
    for (size_t row = 0; row < table_rows(counters); row++) {
        for (size_t i = 0; i < key_count; i++)
            table_put_cell(
                t, table_cell(counters, row, table_column(counters, t->columns.items[i].name)));
        put_metrics(v, t, metrics, counters, row);
    }
    return t;
}
