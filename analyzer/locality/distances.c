// Reuse distances, and the miss rate of a fully associative LRU cache of every size, at each level.
#include "analyzer/locality/analysis.h"
#include "analyzer/locality/l2_history.h"
#include "base/number.h"

#include <omp.h>

enum { L1, L2, LEVELS };
enum { SMALLEST_FRACTION = 1024 }; // of the modelled size, at which a curve starts
enum { POWERS = 33, VIEW_SIZES = 7 };

static const char *const level_names[LEVELS] = {"l1", "l2"};

// Over all launches, for the text. By power of two; the last is for a cache without a limit.
typedef struct {
    table *out;
    uint64_t own_lines, sectors, misses[POWERS], lines, nearer[POWERS];
} level_view;

typedef struct {
    table *distances, *curves;
    stack_counts *l1_threads;
    l2_history l2;
    level_view views[LEVELS];
} distances;

static const column level_column = {
    "level", NULL, "", "l1: global loads in each SM; l2: reads from all SMs", COLUMN_TEXT, 0};

static const column distance_columns[] = {
    {"distance", NULL, "lines",
     "The fewest other lines used since this one's last use; blank for its first", COLUMN_COUNT, 0},
    {"accesses", NULL, "accesses", "Reads of a line at such a distance", COLUMN_COUNT, 0},
    {"max_distance", "up to", "lines", "The greatest distance of the bin", COLUMN_COUNT, 0},
};

static const column curve_columns[] = {
    {"cache_bytes", "cache bytes", "bytes", "The size of a fully associative LRU cache",
     COLUMN_COUNT, 0},
    {"miss_rate", "miss rate", "", "The share of the sectors read that it misses", COLUMN_RATIO, 0},
    {"misses", NULL, "sectors", "The sectors that it misses", COLUMN_COUNT, 0},
    {"simulated", NULL, "", "1 at the size of the modelled cache, and otherwise 0", COLUMN_COUNT,
     0},
};

static table *add_level_table(locality_run *run, const char *name, const char *title,
                              const column *columns, size_t count) {
    table *out = add_plain_table(
        run, name, title, (column[]){key_columns[LAUNCH_KEY], level_column}, 2, TABLE_DATA_ONLY);
    table_add_columns(out, columns, count);
    return out;
}

static void start(void *state, locality_run *run) {
    static const char *const titles[LEVELS] = {"A fully associative LRU L1 in each SM, by size",
                                               "A fully associative LRU L2, by size"};
    distances *d = state;
    const gpu *g = run->setup->gpu;
    d->l2.gpu = g;
    d->l1_threads = NEW(stack_counts, (size_t)omp_get_max_threads());
    d->distances = add_level_table(run, "distances", "Reuse distances", distance_columns,
                                   COUNT_OF(distance_columns));
    d->curves = add_level_table(run, "miss_curve", "Miss rate against cache size", curve_columns,
                                COUNT_OF(curve_columns));
    for (size_t level = 0; level < LEVELS; level++)
        d->views[level].out =
            add_plain_table(run, "miss_curve", titles[level], NULL, 0, TABLE_TEXT_ONLY);
    if (g->l1.write == WRITE_EVICT || g->l1.local_write == WRITE_EVICT ||
        g->l1.write_allocate == ALLOCATE_NONE)
        results_note(run->results,
                     "Stores that do not allocate in this L1 are taken to leave its LRU order "
                     "alone, so its miss-rate curve is approximate where they hit.");
}

static void begin_launch(void *state, locality_run *run) {
    distances *d = state;
    d->l2.reads = (stack_counts){0};
    if (run->start.l2_emptied)
        l2_history_clear(&d->l2);
}

static void on_l1(void *state, const locality_run *run, const l1_batch *batch) {
    if (!run->start.selected)
        return;
    stack_counts *counts = &((distances *)state)->l1_threads[omp_get_thread_num()];
    for (const l1_access *a = batch->accesses; a < batch->accesses + batch->count; a++) {
        if (a->is_global_load && a->effect == EFFECT_SKIPS)
            counts->sectors[NEVER_USED] += lane_count(a->sectors);
        else if (a->is_global_load)
            stack_count(counts, a->sectors, a->found);
    }
}

static void on_l2_queue(void *state, const locality_run *run, const merge_queue *queue) {
    (void)run;
    l2_history_add(&((distances *)state)->l2, queue);
}

// Turns each bin into the sum of itself and all above it.
static void sum_from_top(uint64_t bins[DISTANCE_BINS]) {
    for (size_t bin = DISTANCE_BINS - 1; bin; bin--)
        bins[bin - 1] += bins[bin];
}

typedef struct {
    size_t launch, level;
    uint64_t own_lines, line_bytes;
} curve;

static void put_level(table *out, curve c) {
    table_put_count(out, c.launch + 1);
    table_put_text(out, level_names[c.level]);
}

static void put_distances(table *out, curve c, const uint64_t lines[DISTANCE_BINS]) {
    for (unsigned bin = 0; bin < DISTANCE_BINS; bin++) {
        if (!lines[bin])
            continue;
        put_level(out, c);
        table_put_count(out, bin == NEVER_USED ? BLANK_COUNT : distance_bin_start(bin));
        table_put_count(out, lines[bin]);
        table_put_count(out, bin == NEVER_USED ? BLANK_COUNT : distance_bin_start(bin + 1) - 1);
    }
}

static void put_size(table *out, curve c, const uint64_t misses[DISTANCE_BINS], uint64_t lines) {
    put_level(out, c);
    table_put_count(out, lines * c.line_bytes);
    table_put_ratio(out, (double)misses[need_of(lines, c.own_lines)], (double)misses[0]);
    table_put_count(out, misses[need_of(lines, c.own_lines)]);
    table_put_count(out, lines == c.own_lines);
}

// It goes on past the modelled size until more would gain nothing.
static void put_curve(table *out, curve c, const uint64_t misses[DISTANCE_BINS]) {
    for (unsigned bin = distance_bin(MAX(c.own_lines / SMALLEST_FRACTION, 1)); misses[0]; bin++) {
        uint64_t lines = distance_bin_start(bin);
        put_size(out, c, misses, lines);
        if (bin == distance_bin(c.own_lines) && lines < c.own_lines)
            put_size(out, c, misses, c.own_lines);
        if (lines >= 2 * c.own_lines && misses[need_of(lines, c.own_lines)] == misses[NEVER_USED])
            break;
    }
}

static void end_level(distances *d, curve c, stack_counts *counts) {
    put_distances(d->distances, c, counts->lines);
    sum_from_top(counts->lines);
    sum_from_top(counts->sectors);
    put_curve(d->curves, c, counts->sectors);
    level_view *view = &d->views[c.level];
    view->own_lines = MAX(view->own_lines, c.own_lines);
    view->sectors += counts->sectors[0];
    view->lines += counts->lines[0];
    for (unsigned power = 0; power < POWERS; power++) {
        uint64_t lines = UINT64_C(1) << power;
        view->misses[power] += counts->sectors[need_of(lines, c.own_lines)];
        view->nearer[power] += counts->lines[0] - counts->lines[distance_bin(lines)];
    }
    *counts = (stack_counts){0};
}

static void end_launch(void *state, locality_run *run, const launch_outcome *outcome) {
    distances *d = state;
    const gpu *g = run->setup->gpu;
    for (int thread = 1; thread < omp_get_max_threads(); thread++) {
        for (size_t bin = 0; bin < DISTANCE_BINS; bin++) {
            d->l1_threads[0].lines[bin] += d->l1_threads[thread].lines[bin];
            d->l1_threads[0].sectors[bin] += d->l1_threads[thread].sectors[bin];
        }
        d->l1_threads[thread] = (stack_counts){0};
    }
    end_level(d, (curve){outcome->launch, L1, run->l1->own_lines, g->l1.cache.line}, d->l1_threads);
    end_level(d, (curve){outcome->launch, L2, l2_own_lines(g), g->l2.cache.line}, &d->l2.reads);
}

static uint64_t bytes(const void *state, const locality_run *run) {
    (void)run;
    return l2_history_bytes(&((const distances *)state)->l2);
}

// Twice the modelled size, or less if that already gains all there is.
static unsigned largest_power(const level_view *view) {
    unsigned power = VIEW_SIZES - 1;
    while (power < POWERS - 1 && UINT64_C(1) << power < 2 * view->own_lines &&
           view->misses[power] > view->misses[POWERS - 1])
        power++;
    return power;
}

// Of a power of two, as --set takes it.
static number_text size_heading(uint64_t bytes) {
    unsigned power = bit_length(bytes) - 1;
    number_text heading;
    snprintf(heading.text, sizeof heading.text, "%u%.1s", 1U << power % 10,
             &"\0KMGTPE"[power / 10]);
    return heading;
}

static void fill_view(const level_view *view, uint64_t line_bytes) {
    table *out = view->out;
    out->flags |= view->sectors ? 0 : TABLE_DATA_ONLY;
    char *corner = text_format("modelled: %s", number_bytes(view->own_lines * line_bytes).text);
    table_add_column(out, (column){corner, NULL, "", "", COLUMN_TEXT, 0});
    free(corner);
    unsigned powers[VIEW_SIZES + 1] = {[VIEW_SIZES] = POWERS - 1};
    for (unsigned i = 0; i < VIEW_SIZES; i++) {
        powers[i] = largest_power(view) + 1 - VIEW_SIZES + i;
        table_add_column(out, (column){size_heading(line_bytes << powers[i]).text, NULL, "", "",
                                       COLUMN_RATIO, 0});
    }
    table_add_column(out, (column){"unlimited", NULL, "", "", COLUMN_RATIO, 0});
    table_put_text(out, "reused within it");
    for (size_t i = 0; i < COUNT_OF(powers); i++)
        table_put_ratio(out, (double)view->nearer[powers[i]], (double)view->lines);
    table_put_text(out, "miss rate");
    for (size_t i = 0; i < COUNT_OF(powers); i++)
        table_put_ratio(out, (double)view->misses[powers[i]], (double)view->sectors);
}

static void finish(void *state, locality_run *run) {
    distances *d = state;
    fill_view(&d->views[L1], run->setup->gpu->l1.cache.line);
    fill_view(&d->views[L2], run->setup->gpu->l2.cache.line);
    l2_history_clear(&d->l2);
    free(d->l1_threads);
}

const locality_analysis distance_analysis = {
    .tables = {"distances", "miss_curve"},
    .needs = NEEDS_STACKS,
    .state_bytes = sizeof(distances),
    .start = start,
    .begin_launch = begin_launch,
    .on_l1 = on_l1,
    .on_l2_queue = on_l2_queue,
    .end_launch = end_launch,
    .bytes = bytes,
    .finish = finish,
};
