// The few figures that the page shows of each kernel, line, array or policy, from its counters.
#pragma once

#include "plots/query.h"

typedef enum {
    METRIC_TIME_SHARE,
    METRIC_TIME_CHANGE,
    METRIC_REQUESTS,
    METRIC_SECTORS_PER_REQUEST,
    METRIC_LOADED,
    METRIC_STORED,
    METRIC_L1_MISS_RATE,
    METRIC_MISSED,
    METRIC_MISS_CHANGE,
    METRIC_L2_HIT_RATE,
    METRIC_L2_TRAFFIC,
    METRIC_L2_SHARE,
    METRIC_DRAM_TRAFFIC,
    METRIC_WAVEFRONTS,
    METRIC_END,
} metric;

#define L2_WRITES NAMES("l2_write_sectors", "l2_atomic_sectors")

#define METRICS(...) ((const metric[]){__VA_ARGS__, METRIC_END})

// Shares are of the whole of `counters`. NaN where a metric has no meaning.
double metric_value(view *v, metric m, const table *counters, size_t row);
// False for a policy that only bounds the misses in L1.
bool has_traffic(const table *counters);
void add_metric_columns(table *t, const metric *metrics);
// Blanks for NO_ROW.
void put_metrics(view *v, table *t, const metric *metrics, const table *counters, size_t row);
// The columns `keys` of `counters`, where it has them, and then the metrics.
table *metric_table(view *v, const table *counters, const char *const *keys, const metric *metrics);
