// The ideal histogram counts each SM's lines by their loads. The normal one counts their stays in
// the modelled L1 by the first miss and the full hits. A stay has its line's class, which is known
// only when the launch ends, so until then each line keeps its stays.
#include "analyzer/locality/analysis.h"

enum { IDEAL, NORMAL, KINDS };
enum { SHARED = 1, NOT_SHARED = 2, CLASSES = 3 }; // a line has these bits
enum { SMALL_COUNTS = 64, VIEW_BINS = 8 };

static const char *const kind_names[KINDS] = {"ideal", "normal"};
static const char *const class_names[CLASSES] = {"shared", "not-shared", "both"};

typedef struct {
    uint32_t loads, stay, stays_of_one, classes;
} line_loads;

typedef struct {
    VECTOR(line_loads) lines; // by number
    VECTOR(uint32_t) loaded;  // in this launch
    number_map *longer_stays; // how many there were, by the line's number and their length
    APART_FROM_OTHER_THREADS;
} sm_loads;

// Lines by their accesses.
typedef struct {
    uint64_t small[SMALL_COUNTS];
    number_map *large;
} histogram;

typedef struct {
    table *out, *view;
    sm_loads *sms;
    histogram launch[KINDS][CLASSES];
    uint64_t binned[KINDS][CLASSES][VIEW_BINS], reuses[KINDS][CLASSES];
} histograms;

static const column columns[] = {
    {"kind", NULL, "",
     "ideal: lines of a cache that never evicts; normal: stays in the modelled L1", COLUMN_TEXT, 0},
    {"class", NULL, "", "Whether shared PCs load the line, others, or both", COLUMN_TEXT, 0},
    {"accesses", NULL, "requests", "Loads of the line; for a stay, its first miss and full hits",
     COLUMN_COUNT, 0},
    {"lines", NULL, "lines", "Lines or stays with that many accesses, summed over SMs",
     COLUMN_COUNT, 0},
};

// The view's bins grow fourfold, after those for one access and for two or three.
static size_t view_bin(uint64_t accesses) {
    return accesses < 2 ? 0 : MIN((bit_length(accesses) + 1) / 2, VIEW_BINS - 1);
}

static void start(void *state, locality_run *run) {
    static const char *const bins[VIEW_BINS] = {"1",      "2-3",    "4-15",  "16-63",
                                                "64-255", "256-1K", "1K-4K", "more"};
    histograms *h = state;
    h->sms = NEW(sm_loads, run->setup->gpu->sms);
    h->out = add_plain_table(run, "histogram", "Accesses per line", &key_columns[LAUNCH_KEY], 1,
                             TABLE_DATA_ONLY);
    table_add_columns(h->out, columns, COUNT_OF(columns));
    h->view = add_plain_table(run, "histogram",
                              "Lines by their loads in an SM (ideal), and stays in L1 by their "
                              "first miss and full hits (normal)",
                              (column[]){columns[1], columns[0]}, 2, TABLE_TEXT_ONLY);
    for (size_t bin = 0; bin < VIEW_BINS; bin++)
        table_add_column(h->view, (column){bins[bin], NULL, "", "", COLUMN_COUNT, COLUMN_OPTIONAL});
    table_add_column(h->view, (column){"reuses", NULL, "", "", COLUMN_COUNT, 0});
}

static void end_stay(sm_loads *sm, uint32_t number) {
    line_loads *line = &sm->lines.items[number];
    line->stays_of_one += line->stay == 1;
    if (line->stay > 1) {
        if (!sm->longer_stays)
            sm->longer_stays = kh_init(numbers);
        ++*numbers_at(sm->longer_stays, (uint64_t)number << 32 | line->stay);
    }
    line->stay = 0;
}

static void on_l1(void *state, const locality_run *run, const l1_batch *batch) {
    if (!run->start.selected)
        return;
    sm_loads *sm = &((histograms *)state)->sms[batch->sm];
    const bool *is_shared = run->shared_pcs[run->launch->kernel];
    VECTOR_COVER(sm->lines, batch->index.lines.count);
    for (const l1_access *a = batch->accesses; a < batch->accesses + batch->count; a++) {
        if (a->allocated && sm->lines.items[a->number].stay)
            end_stay(sm, a->number);
        if (!a->is_global_load || a->effect == EFFECT_SKIPS)
            continue;
        line_loads *line = &sm->lines.items[a->number];
        if (!line->loads++)
            VECTOR_PUSH(sm->loaded, a->number);
        line->classes |= is_shared[a->site] ? SHARED : NOT_SHARED;
        line->stay += a->allocated || a->hits == a->sectors;
    }
}

static void histogram_add(histogram *h, uint64_t accesses, uint64_t lines) {
    if (accesses >= SMALL_COUNTS && !h->large)
        h->large = kh_init(numbers);
    *(accesses < SMALL_COUNTS ? &h->small[accesses] : numbers_at(h->large, accesses)) += lines;
}

static void gather_sm(histograms *h, sm_loads *sm) {
    number_map *stays = sm->longer_stays;
    for (khint_t at = 0; stays && at != kh_end(stays); at++)
        if (kh_exist(stays, at))
            histogram_add(&h->launch[NORMAL][sm->lines.items[kh_key(stays, at) >> 32].classes - 1],
                          (uint32_t)kh_key(stays, at), kh_val(stays, at));
    kh_destroy(numbers, stays);
    sm->longer_stays = NULL;
    for (size_t i = 0; i < sm->loaded.count; i++) {
        line_loads *line = &sm->lines.items[sm->loaded.items[i]];
        histogram_add(&h->launch[IDEAL][line->classes - 1], line->loads, 1);
        histogram_add(&h->launch[NORMAL][line->classes - 1], line->stay, 1);
        histogram_add(&h->launch[NORMAL][line->classes - 1], 1, line->stays_of_one);
        *line = (line_loads){0};
    }
    sm->loaded.count = 0;
}

typedef struct {
    uint64_t accesses, lines;
} bar;

static int fewest_accesses_first(const void *a, const void *b) {
    return ORDER_OF(((const bar *)a)->accesses, ((const bar *)b)->accesses);
}

static void put_histogram(histograms *h, size_t launch, size_t kind, size_t c) {
    histogram *counts = &h->launch[kind][c];
    VECTOR(bar) bars = {0};
    for (uint64_t accesses = 1; accesses < SMALL_COUNTS; accesses++)
        if (counts->small[accesses])
            VECTOR_PUSH(bars, (bar){accesses, counts->small[accesses]});
    for (khint_t at = 0; counts->large && at != kh_end(counts->large); at++)
        if (kh_exist(counts->large, at))
            VECTOR_PUSH(bars, (bar){kh_key(counts->large, at), kh_val(counts->large, at)});
    VECTOR_SORT(bars, fewest_accesses_first);
    for (size_t i = 0; i < bars.count; i++) {
        bar b = bars.items[i];
        table_put_count(h->out, launch + 1);
        table_put_text(h->out, kind_names[kind]);
        table_put_text(h->out, class_names[c]);
        table_put_count(h->out, b.accesses);
        table_put_count(h->out, b.lines);
        h->binned[kind][c][view_bin(b.accesses)] += b.lines;
        h->reuses[kind][c] += (b.accesses - 1) * b.lines;
    }
    free(bars.items);
    kh_destroy(numbers, counts->large);
    *counts = (histogram){0};
}

static void end_launch(void *state, locality_run *run, const launch_outcome *outcome) {
    histograms *h = state;
    for (size_t sm = 0; sm < run->setup->gpu->sms; sm++)
        gather_sm(h, &h->sms[sm]);
    for (size_t kind = 0; kind < KINDS; kind++)
        for (size_t c = 0; c < CLASSES; c++)
            put_histogram(h, outcome->launch, kind, c);
}

static uint64_t bytes(const void *state, const locality_run *run) {
    const sm_loads *sms = ((const histograms *)state)->sms;
    uint64_t sum = 0;
    for (const sm_loads *sm = sms; sm < sms + run->setup->gpu->sms; sm++)
        sum += VECTOR_BYTES(sm->lines) + VECTOR_BYTES(sm->loaded) +
               (sm->longer_stays ? MAP_BYTES(sm->longer_stays) : 0);
    return sum;
}

static void finish(void *state, locality_run *run) {
    histograms *h = state;
    for (size_t c = 0; c < CLASSES; c++) {
        bool any = h->binned[IDEAL][c][0] || h->reuses[IDEAL][c];
        for (size_t kind = 0; any && kind < KINDS; kind++) {
            table_put_text(h->view, kind == IDEAL ? class_names[c] : NULL);
            table_put_text(h->view, kind_names[kind]);
            put_counts(h->view, h->binned[kind][c], VIEW_BINS);
            table_put_count(h->view, h->reuses[kind][c]);
        }
    }
    for (sm_loads *sm = h->sms; sm < h->sms + run->setup->gpu->sms; sm++) {
        free(sm->lines.items);
        free(sm->loaded.items);
        kh_destroy(numbers, sm->longer_stays);
    }
    free(h->sms);
}

const locality_analysis histogram_analysis = {
    .tables = {"histogram"},
    .needs = NEEDS_SHARED_PCS,
    .state_bytes = sizeof(histograms),
    .start = start,
    .on_l1 = on_l1,
    .end_launch = end_launch,
    .bytes = bytes,
    .finish = finish,
};
