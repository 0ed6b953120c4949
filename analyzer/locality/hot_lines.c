// The lines of global memory that each launch asks for most, from all SMs together.
#include "analyzer/locality/analysis.h"

enum { HOTTEST = 16 };

typedef struct {
    uint32_t accesses, writes;
} line_count;

typedef struct {
    const line_index *index;
    VECTOR(line_count) counts; // by line number, in this launch
    VECTOR(uint32_t) touched;
    APART_FROM_OTHER_THREADS;
} shard_counts;

typedef struct {
    uint64_t line;
    line_count count;
} hot_line;

typedef struct {
    table *out;
    shard_counts shards[HISTORY_SHARDS];
} hot_lines;

static void start(void *state, locality_run *run) {
    const column columns[] = {
        {"address", NULL, "", "The line's first byte", COLUMN_ADDRESS, 0},
        key_columns[ARRAY_KEY],
        {"offset", NULL, "bytes", "From the start of the array", COLUMN_COUNT, COLUMN_OPTIONAL},
        {"accesses", NULL, "requests", "Requests that touch the line", COLUMN_COUNT, 0},
        {"writes", NULL, "requests", "The stores and atomics among them", COLUMN_COUNT,
         COLUMN_OPTIONAL},
    };
    hot_lines *h = state;
    h->out = add_launch_table(run, "hot_lines", "The hottest lines", columns, COUNT_OF(columns));
    h->out->text_rows = FEW_TEXT_ROWS;
}

static void on_global(void *state, const locality_run *run, const global_batch *batch) {
    if (!run->start.selected)
        return;
    shard_counts *shard = &((hot_lines *)state)->shards[batch->shard];
    shard->index = batch->index;
    VECTOR_COVER(shard->counts, batch->index->lines.count);
    for (const global_access *a = batch->accesses; a < batch->accesses + batch->count; a++) {
        line_count *count = &shard->counts.items[a->number];
        if (!count->accesses++)
            VECTOR_PUSH(shard->touched, a->number);
        count->writes += !a->is_load;
    }
}

static bool is_hotter(hot_line a, hot_line b) {
    return a.count.accesses != b.count.accesses ? a.count.accesses > b.count.accesses
                                                : a.line < b.line;
}

// `best` has room for one more, and starts as zeros.
static void offer(hot_line best[HOTTEST + 1], hot_line line) {
    size_t place = HOTTEST;
    for (; place && is_hotter(line, best[place - 1]); place--)
        best[place] = best[place - 1];
    best[place] = line;
}

static void put_line(table *out, const locality_run *run, hot_line hot) {
    uint64_t address = (hot.line << run->layout.line_shift) - global_origin(run->launch->context);
    array_range range = array_range_at(&run->array_map, address);
    if (range.array == NO_ARRAY && range.end - address < UINT64_C(1) << run->layout.line_shift)
        range = array_range_at(&run->array_map, range.end);
    put_launch(out, run);
    table_put_count(out, address);
    table_put_text(out, array_name(run->arrays, range.array));
    table_put_count(out,
                    range.array == NO_ARRAY ? BLANK_COUNT : address - MIN(range.begin, address));
    table_put_count(out, hot.count.accesses);
    table_put_count(out, hot.count.writes);
}

static void end_launch(void *state, locality_run *run, const launch_outcome *outcome) {
    (void)outcome;
    hot_lines *h = state;
    hot_line best[HOTTEST + 1] = {0};
    for (shard_counts *shard = h->shards; shard < h->shards + HISTORY_SHARDS; shard++) {
        for (size_t i = 0; i < shard->touched.count; i++) {
            uint32_t number = shard->touched.items[i];
            offer(best, (hot_line){shard->index->lines.items[number], shard->counts.items[number]});
            shard->counts.items[number] = (line_count){0};
        }
        shard->touched.count = 0;
    }
    for (size_t i = 0; i < HOTTEST && best[i].count.accesses; i++)
        put_line(h->out, run, best[i]);
}

static uint64_t bytes(const void *state, const locality_run *run) {
    (void)run;
    const shard_counts *shards = ((const hot_lines *)state)->shards;
    uint64_t sum = 0;
    for (const shard_counts *shard = shards; shard < shards + HISTORY_SHARDS; shard++)
        sum += VECTOR_BYTES(shard->touched) + VECTOR_BYTES(shard->counts);
    return sum;
}

static void finish(void *state, locality_run *run) {
    (void)run;
    hot_lines *h = state;
    table_sort(h->out, "accesses", true);
    // With no line touched twice, none is hotter than another.
    if (table_rows(h->out) && table_count(h->out, 0, "accesses") == 1)
        h->out->flags |= TABLE_DATA_ONLY;
    for (shard_counts *shard = h->shards; shard < h->shards + HISTORY_SHARDS; shard++) {
        free(shard->touched.items);
        free(shard->counts.items);
    }
}

const locality_analysis hot_line_analysis = {
    .tables = {"hot_lines"},
    .needs = NEEDS_ARRAYS,
    .state_bytes = sizeof(hot_lines),
    .start = start,
    .on_global = on_global,
    .end_launch = end_launch,
    .bytes = bytes,
    .finish = finish,
};
