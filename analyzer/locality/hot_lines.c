// The lines of global memory that each launch asks for most, from all SMs together.
#include "analyzer/locality/analysis.h"

enum { HOTTEST = 16 };

typedef struct {
    uint64_t line, loads, writes;
} line_count;

typedef struct {
    VECTOR(uint32_t) place_of; // by line number: its place in `counts`, if that has the line there
    VECTOR(line_count) counts; // of this launch
    char apart[64];            // neighbours belong to other threads
} shard_counts;

typedef struct {
    table *out;
    shard_counts shards[HISTORY_SHARDS];
} hot_lines;

static void start(void *state, locality_run *run) {
    const column columns[] = {
        {"address", NULL, "", "The line's first byte", COLUMN_ADDRESS, 0},
        array_name_column,
        {"offset", NULL, "bytes", "From the start of the array", COLUMN_COUNT, COLUMN_OPTIONAL},
        {"accesses", NULL, "requests", "Requests that touch the line", COLUMN_COUNT, 0},
        {"writes", NULL, "requests", "The stores and atomics among them", COLUMN_COUNT,
         COLUMN_OPTIONAL},
    };
    ((hot_lines *)state)->out =
        add_launch_table(run, "hot_lines", "The hottest lines", columns, COUNT_OF(columns));
}

static void on_global(void *state, const locality_run *run, const global_batch *batch) {
    if (!run->start.selected)
        return;
    shard_counts *shard = &((hot_lines *)state)->shards[batch->shard];
    VECTOR_COVER(shard->place_of, batch->lines);
    for (const global_access *a = batch->accesses; a < batch->accesses + batch->count; a++) {
        uint32_t *place = &shard->place_of.items[a->number];
        if (*place >= shard->counts.count || shard->counts.items[*place].line != a->line) {
            *place = (uint32_t)shard->counts.count;
            VECTOR_PUSH(shard->counts, (line_count){.line = a->line});
        }
        shard->counts.items[*place].loads += a->is_load;
        shard->counts.items[*place].writes += !a->is_load;
    }
}

static bool is_hotter(const line_count *a, const line_count *b) {
    uint64_t first = a->loads + a->writes, second = b->loads + b->writes;
    return first != second ? first > second : a->line < b->line;
}

// `best` has room for one more, and starts as zeros.
static void offer(line_count best[HOTTEST + 1], const line_count *count) {
    size_t place = HOTTEST;
    for (; place && is_hotter(count, &best[place - 1]); place--)
        best[place] = best[place - 1];
    best[place] = *count;
}

static void put_line(table *out, const locality_run *run, const line_count *count) {
    uint64_t address =
        (count->line << run->layout.line_shift) - global_origin(run->launch->context);
    array_range range = array_range_at(&run->array_map, address);
    if (range.array == NO_ARRAY && range.end - address < UINT64_C(1) << run->layout.line_shift)
        range = array_range_at(&run->array_map, range.end);
    put_launch(out, run);
    table_put_count(out, address);
    table_put_text(out, array_name(run->arrays, range.array));
    table_put_count(out,
                    range.array == NO_ARRAY ? BLANK_COUNT : address - MIN(range.begin, address));
    table_put_count(out, count->loads + count->writes);
    table_put_count(out, count->writes);
}

static void end_launch(void *state, locality_run *run, const launch_outcome *outcome) {
    (void)outcome;
    hot_lines *h = state;
    line_count best[HOTTEST + 1] = {0};
    for (shard_counts *shard = h->shards; shard < h->shards + HISTORY_SHARDS; shard++) {
        for (size_t i = 0; i < shard->counts.count; i++)
            offer(best, &shard->counts.items[i]);
        shard->counts.count = 0;
    }
    for (size_t i = 0; i < HOTTEST && best[i].loads + best[i].writes; i++)
        put_line(h->out, run, &best[i]);
}

static uint64_t bytes(const void *state, const locality_run *run) {
    (void)run;
    const shard_counts *shards = ((const hot_lines *)state)->shards;
    uint64_t sum = 0;
    for (const shard_counts *shard = shards; shard < shards + HISTORY_SHARDS; shard++)
        sum += VECTOR_BYTES(shard->place_of) + VECTOR_BYTES(shard->counts);
    return sum;
}

static void finish(void *state, locality_run *run) {
    (void)run;
    hot_lines *h = state;
    table_sort(h->out, "accesses", true);
    // With no line touched twice, none is hotter than another.
    if (!table_rows(h->out) || table_count(h->out, 0, "accesses") == 1)
        h->out->flags |= TABLE_DATA_ONLY;
    for (shard_counts *shard = h->shards; shard < h->shards + HISTORY_SHARDS; shard++) {
        free(shard->place_of.items);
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
