// Where in each array a launch is at work, and when.
#include "analyzer/locality/analysis.h"

#include <omp.h>

enum { MOST_LAUNCHES = 32, MOST_ARRAYS = 8, TIME_BINS = 100, PLACE_BINS = 64 };

// A launch's length is not known beforehand, so a cell has a time_row of its step.
typedef struct {
    number_map *cells;  // accesses, by array, then row, then place
    array_range recent; // with `shift`, its bins' size
    unsigned shift;
    APART_FROM_OTHER_THREADS;
} thread_map;

typedef struct {
    table *out;
    bool *is_mapped; // by launch
    thread_map *threads;
} address_map;

static int most_records_first(const void *left, const void *right, void *launches) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const trace_launch *all = launches;
    return all[a].records != all[b].records ? ORDER_OF(all[b].records, all[a].records)
                                            : ORDER_OF(a, b);
}

static bool *choose_launches(const locality_run *run) {
    const trace *t = run->setup->trace;
    size_t *order = NEW(size_t, t->launches.count), count = 0;
    for (size_t launch = 0; launch < t->launches.count; launch++)
        if (run->setup->selected[launch])
            order[count++] = launch;
    qsort_r(order, count, sizeof *order, most_records_first, t->launches.items);
    bool *chosen = NEW(bool, t->launches.count);
    for (size_t i = 0; i < MIN(count, MOST_LAUNCHES); i++)
        chosen[order[i]] = true;
    if (count > MOST_LAUNCHES)
        results_note(run->results, "The address map has the %d launches with the most records.",
                     MOST_LAUNCHES);
    free(order);
    return chosen;
}

static void start(void *state, locality_run *run) {
    const column columns[] = {
        key_columns[LAUNCH_KEY],
        key_columns[ARRAY_KEY],
        {"time", NULL, "", "The start of the bin, as a share of the launch", COLUMN_RATIO, 0},
        {"offset", NULL, "bytes", "From the start of the array to that of the bin", COLUMN_COUNT,
         0},
        {"bin_bytes", "bin bytes", "bytes", "The size of the bin", COLUMN_COUNT, 0},
        {"accesses", NULL, "accesses", "Lines of global requests", COLUMN_COUNT, 0},
    };
    address_map *m = state;
    m->out = add_plain_table(run, "address_map", "Addresses against time", columns,
                             COUNT_OF(columns), TABLE_DATA_ONLY);
    m->is_mapped = choose_launches(run);
    m->threads = NEW(thread_map, (size_t)omp_get_max_threads());
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        m->threads[thread].cells = kh_init(numbers);
}

static unsigned bin_shift(array_range range, line_layout layout) {
    return MAX(bit_length((range.end - range.begin - 1) / PLACE_BINS), layout.line_shift);
}

static void on_request(void *state, const locality_run *run, const request *q) {
    address_map *m = state;
    if (!m->is_mapped[run->start.launch] || q->site->space != WS_GLOBAL)
        return;
    thread_map *mine = &m->threads[omp_get_thread_num()];
    uint64_t row = time_row((q->time - run->start.start_time) / STEP_CYCLES);
    uint64_t last_key = 0, *accesses = NULL;
    for (uint32_t i = 0; i < q->line_count; i++) {
        uint64_t address = part_address(run->layout, run->launch, q->lines[i]);
        if (address - mine->recent.begin >= mine->recent.end - mine->recent.begin) {
            mine->recent = array_range_at(&run->array_map, address);
            mine->shift = bin_shift(mine->recent, run->layout);
        }
        uint64_t array = mine->recent.array;
        uint64_t place = array == NO_ARRAY ? 0 : (address - mine->recent.begin) >> mine->shift;
        uint64_t key = array << 32 | (row * PLACE_BINS + place);
        if (!accesses || key != last_key)
            accesses = numbers_at(mine->cells, last_key = key);
        ++*accesses;
    }
}

typedef uint64_t array_grid[TIME_BINS][PLACE_BINS];

// Shares a cell's accesses among the bins that its row overlaps, with none lost to rounding.
static void spread(array_grid grid, uint32_t cell, uint64_t accesses, uint64_t cycles) {
    uint32_t row = cell / PLACE_BINS;
    double scale = (double)STEP_CYCLES * TIME_BINS / (double)MAX(cycles, 1);
    double begin = (double)time_row_start(row) * scale;
    double end = fmin((double)time_row_start(row + 1) * scale, TIME_BINS);
    uint64_t given = 0;
    for (size_t bin = MIN((size_t)begin, TIME_BINS - 1); given < accesses; bin++) {
        double bin_end = (double)(bin + 1);
        uint64_t due = bin_end >= end
                           ? accesses
                           : (uint64_t)((double)accesses * (bin_end - begin) / (end - begin) + 0.5);
        grid[bin][cell % PLACE_BINS] += due - given;
        given = due;
    }
}

static void put_array(address_map *m, const locality_run *run, uint32_t array, uint64_t cycles) {
    array_grid grid = {0};
    const number_map *cells = m->threads[0].cells;
    for (khint_t at = 0; at != kh_end(cells); at++)
        if (kh_exist(cells, at) && kh_key(cells, at) >> 32 == array)
            spread(grid, (uint32_t)kh_key(cells, at), kh_val(cells, at), cycles);
    uint64_t bin_bytes = 0;
    if (array != NO_ARRAY)
        bin_bytes = UINT64_C(1) << bin_shift(array_range_of(&run->array_map, array), run->layout);
    for (size_t time = 0; time < TIME_BINS; time++) {
        for (size_t place = 0; place < PLACE_BINS; place++) {
            if (!grid[time][place])
                continue;
            table_put_count(m->out, run->start.launch + 1);
            table_put_text(m->out, array_name(run->arrays, array));
            table_put_ratio(m->out, (double)time, TIME_BINS);
            table_put_count(m->out, place * bin_bytes);
            table_put_count(m->out, bin_bytes ? bin_bytes : BLANK_COUNT);
            table_put_count(m->out, grid[time][place]);
        }
    }
}

// Moves every thread's cells to the first, and adds up each array's accesses.
static void gather(address_map *m, uint64_t *by_array) {
    for (int thread = 0; thread < omp_get_max_threads(); thread++) {
        number_map *cells = m->threads[thread].cells;
        for (khint_t at = 0; at != kh_end(cells); at++) {
            if (!kh_exist(cells, at))
                continue;
            by_array[kh_key(cells, at) >> 32] += kh_val(cells, at);
            if (thread)
                *numbers_at(m->threads[0].cells, kh_key(cells, at)) += kh_val(cells, at);
        }
    }
}

static void end_launch(void *state, locality_run *run, const launch_outcome *outcome) {
    address_map *m = state;
    if (!m->is_mapped[outcome->launch])
        return;
    uint64_t *by_array = NEW(uint64_t, array_count(run->arrays));
    gather(m, by_array);
    for (size_t rank = 0; rank < MOST_ARRAYS; rank++) {
        uint32_t busiest = 0;
        for (uint32_t array = 0; array < array_count(run->arrays); array++)
            busiest = by_array[array] > by_array[busiest] ? array : busiest;
        if (by_array[busiest])
            put_array(m, run, busiest, outcome->cycles);
        by_array[busiest] = 0;
    }
    free(by_array);
    for (int thread = 0; thread < omp_get_max_threads(); thread++) {
        kh_clear(numbers, m->threads[thread].cells);
        m->threads[thread].recent = (array_range){0};
    }
}

static uint64_t bytes(const void *state, const locality_run *run) {
    (void)run;
    uint64_t sum = 0;
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        sum += MAP_BYTES(((const address_map *)state)->threads[thread].cells);
    return sum;
}

static void finish(void *state, locality_run *run) {
    (void)run;
    address_map *m = state;
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        kh_destroy(numbers, m->threads[thread].cells);
    free(m->threads);
    free(m->is_mapped);
}

const locality_analysis address_map_analysis = {
    .tables = {"address_map"},
    .needs = NEEDS_ARRAYS,
    .data_only = true,
    .state_bytes = sizeof(address_map),
    .start = start,
    .on_request = on_request,
    .end_launch = end_launch,
    .bytes = bytes,
    .finish = finish,
};
