// The locality tables of seeded traces, against plain models that look back through every access.
#include "tests/support/localized.h"

enum { SEEDS = 12, RECORDS = 500, L1_LINES = 24, MOST_ACCESSES = 4096 };

typedef struct {
    trace *trace;
    replay_options options;
    bool lazy; // a store allocates without fetching
    seen_accesses seen;
    const seen_access *begin, *end;
    results *results;
} sample;

static sample samples[SEEDS];

static int make_samples(void **state) {
    (void)state;
    static const char *const policies[] = {"lru", "lifo", "split:pcs=0x0+0x20", "ideal"};
    for (size_t seed = 0; seed < SEEDS; seed++) {
        sample *s = &samples[seed];
        s->lazy = seed < SEEDS / 2;
        gpu g = flat_gpu("sms=%zu sm.max_blocks=2 l1.size=%d l1.ways=4 l1.fill_latency=%zu "
                         "l2.size=16K l2.slices=3 l1.write=through l1.write_allocate=%s",
                         1 + seed % 3, L1_LINES * 128, seed % 5 * 10, s->lazy ? "lazy" : "fetch");
        s->trace = seeded_trace(seed, RECORDS, true);
        s->options = (replay_options){policies[seed % 4], .keep_l1 = seed % 5 == 1};
        s->seen = accesses_of(s->trace, &g, s->options);
        s->begin = s->seen.list.items;
        s->end = s->begin + s->seen.list.count;
        s->results = locality_of(s->trace, &g, s->options);
    }
    return 0;
}

static int free_samples(void **state) {
    (void)state;
    for (sample *s = samples; s < samples + SEEDS; s++) {
        trace_close(s->trace);
        free(s->seen.list.items);
        results_free(s->results);
    }
    return 0;
}

static bool is_load(const seen_access *a) {
    return a->site <= SKIPPING_LOAD;
}

static bool enters_l1(const seen_access *a) {
    return a->site != SKIPPING_LOAD && a->site != AN_ATOMIC;
}

// Whether both entered one L1, with no flush between them.
static bool share_l1(const sample *s, const seen_access *a, const seen_access *b) {
    return enters_l1(a) && enters_l1(b) && a->sm == b->sm &&
           (s->options.keep_l1 || a->launch == b->launch);
}

static size_t position_of(const char *name, const char *const *names) {
    size_t at = 0;
    while (strcmp(names[at], name) != 0)
        at++;
    return at;
}

// ---- Histograms ----

typedef uint64_t histogram[SEEDED_LAUNCHES][2][3][MOST_ACCESSES];

// Counts the line that `first` is the first in its launch and SM to touch.
static void count_line(const sample *s, const seen_access *first, histogram h) {
    size_t classes = 0, loads = 0, stays[MOST_ACCESSES] = {0}, stay = 0;
    for (const seen_access *a = first; a < s->end && a->launch == first->launch; a++) {
        if (a->sm != first->sm || !enters_l1(a))
            continue;
        if (a->outcome.victim != NO_SLOT && a->outcome.victim_line == first->part.line)
            stay++;
        if (a->part.line != first->part.line || !is_load(a))
            continue;
        loads++;
        classes |= a->site == SECOND_LOAD ? 2 : 1;
        stays[stay] += a->outcome.missed || a->outcome.hits == a->part.sectors;
    }
    if (!loads)
        return;
    h[first->launch][0][classes - 1][loads]++;
    for (size_t i = 0; i <= stay; i++)
        h[first->launch][1][classes - 1][stays[i]] += stays[i] > 0;
}

static void histograms_equal_a_count_of_each_line(void **state) {
    (void)state;
    static histogram expected, found;
    for (const sample *s = samples; s < samples + SEEDS; s++) {
        memset(expected, 0, sizeof expected);
        memset(found, 0, sizeof found);
        bool met[SEEDED_LAUNCHES][3][SEEDED_LINES] = {0};
        for (const seen_access *a = s->begin; a < s->end; a++) {
            if (a->site == LOCAL_LOAD_SITE || met[a->launch][a->sm][a->part.line])
                continue;
            met[a->launch][a->sm][a->part.line] = true;
            count_line(s, a, expected);
        }
        const table *t = results_table(s->results, "histogram");
        for (size_t row = 0; row < table_rows(t); row++)
            found[table_count(t, row, "launch") - 1][!strcmp(table_text(t, row, "kind"), "normal")]
                 [position_of(table_text(t, row, "class"),
                              (const char *[]){"shared", "not-shared", "both"})]
                 [table_count(t, row, "accesses")] = table_count(t, row, "lines");
        assert_true(table_rows(t) > 30);
        assert_memory_equal(found, expected, sizeof found);
    }
}

// ---- Distances ----

// BLANK_COUNT for a first use.
static uint64_t distance_of(const sample *s, const seen_access *a) {
    static uint64_t between[MOST_ACCESSES];
    size_t count = 0;
    for (const seen_access *b = a; b-- > s->begin;) {
        if (!share_l1(s, a, b))
            continue;
        if (b->part.line == a->part.line)
            return count;
        size_t at = 0;
        for (between[count] = b->part.line; between[at] != b->part.line;)
            at++;
        count += at == count;
    }
    return BLANK_COUNT;
}

static void distances_equal_a_count_of_the_lines_between(void **state) {
    (void)state;
    for (const sample *s = samples; s < samples + SEEDS; s++) {
        const table *t = results_table(s->results, "distances");
        uint64_t *expected = NEW(uint64_t, table_rows(t));
        size_t level = table_column(t, "level"), from = table_column(t, "distance"),
               to = table_column(t, "max_distance");
        for (const seen_access *a = s->begin; a < s->end; a++) {
            if (!is_load(a) || !enters_l1(a))
                continue;
            uint64_t distance = distance_of(s, a);
            size_t row = 0;
            while (table_count_at(t, row, 0) != a->launch + 1 ||
                   strcmp(table_text_at(t, row, level), "l1") != 0 ||
                   distance < table_cell(t, row, from).count ||
                   distance > table_cell(t, row, to).count)
                assert_true(++row < table_rows(t));
            expected[row]++;
        }
        for (size_t row = 0; row < table_rows(t); row++)
            if (!strcmp(table_text_at(t, row, level), "l1"))
                assert_int_equal(table_count(t, row, "accesses"), expected[row]);
        free(expected);
    }
}

// ---- Reuse by class ----

enum { CLASSES = 5 };

static size_t class_of(const sample *s, const seen_access *a, uint64_t sector) {
    for (const seen_access *b = a; b-- > s->begin;) {
        if (b->part.line != a->part.line || !(b->part.sectors >> sector & 1))
            continue;
        if (b->launch != a->launch)
            return 4;
        return b->block != a->block ? 2U + (b->sm != a->sm) : b->warp != a->warp;
    }
    return CLASSES;
}

typedef uint64_t class_counts[SEEDED_SITES][CLASSES + 1][2];

// The table's rows have `key` = first + step * the first index of `expected`.
static void check_classes(const table *t, const char *key, uint64_t first, uint64_t step,
                          class_counts expected) {
    static const char *const names[CLASSES] = {"within a warp", "between warps",
                                               "between blocks on one SM", "between SMs",
                                               "between launches"};
    class_counts found = {0};
    for (size_t row = 0; row < table_rows(t); row++) {
        uint64_t *counts = found[(table_count(t, row, key) - first) / step]
                                [position_of(table_text(t, row, "class"), names)];
        counts[0] = table_count(t, row, "reuses");
        counts[1] = table_count(t, row, "caught");
    }
    for (size_t i = 0; i < SEEDED_SITES; i++)
        assert_memory_equal(found[i], expected[i], CLASSES * sizeof found[i][0]);
}

static void reuse_is_classed_by_the_previous_access(void **state) {
    (void)state;
    for (const sample *s = samples; s < samples + SEEDS; s++) {
        class_counts by_launch = {0}, by_pc = {0};
        for (const seen_access *a = s->begin; a < s->end; a++) {
            FOR_EACH_BIT (sector, is_load(a) ? a->part.sectors : 0) {
                size_t c = class_of(s, a, sector), caught = !(a->outcome.misses >> sector & 1);
                by_launch[a->launch][c][0]++, by_pc[a->site][c][0]++;
                by_launch[a->launch][c][1] += caught, by_pc[a->site][c][1] += caught;
            }
        }
        check_classes(results_table(s->results, "reuse"), "launch", 1, 1, by_launch);
        check_classes(results_table(s->results, "pc_reuse"), "pc", 0, 16, by_pc);
    }
}

// ---- Causes of misses, and evictions ----

static const char *const causes[] = {"cold", "capacity", "conflict", "sector", "flush", "bypass"};
enum { COLD, CAPACITY, CONFLICT, SECTOR, FLUSH, BYPASS };

// The words of its line that an access makes readable.
static uint32_t words_filled(const sample *s, const seen_access *a) {
    return a->site == A_STORE && s->lazy ? a->part.granules
                                         : granules_of(line_layout_of(128, 32), a->part.sectors);
}

// Goes back over the line's uses, until they have filled every word of the sector.
static size_t cause_of(const sample *s, const seen_access *a, uint64_t sector) {
    uint32_t words = 0xffU << 8 * sector, wanted = words;
    bool lru_kept_it = true;
    for (const seen_access *use = a, *b = a; b-- > s->begin;) {
        if (b->sm != a->sm || !enters_l1(b) || b->part.line != a->part.line)
            continue;
        wanted = share_l1(s, use, b) ? wanted : words;
        lru_kept_it = lru_kept_it && distance_of(s, use) < L1_LINES;
        if (!(wanted &= ~words_filled(s, use = b)))
            return !share_l1(s, a, b) ? FLUSH : (lru_kept_it ? CONFLICT : CAPACITY);
    }
    return a->outcome.missed ? COLD : SECTOR;
}

static void each_miss_has_the_cause_that_plain_caches_give(void **state) {
    (void)state;
    uint64_t of_all[COUNT_OF(causes)] = {0};
    for (const sample *s = samples; s < samples + SEEDS; s++) {
        uint64_t by_launch[SEEDED_LAUNCHES][COUNT_OF(causes)] = {0};
        uint64_t by_pc[SEEDED_SITES][COUNT_OF(causes)] = {0};
        for (const seen_access *a = s->begin; a < s->end; a++) {
            FOR_EACH_BIT (sector, is_load(a) ? a->outcome.misses : 0) {
                size_t cause = enters_l1(a) ? cause_of(s, a, sector) : BYPASS;
                by_launch[a->launch][cause]++, by_pc[a->site][cause]++, of_all[cause]++;
            }
        }
        const table *launches = results_table(s->results, "miss_causes");
        const table *pcs = results_table(s->results, "pc_miss_causes");
        assert_int_equal(table_rows(pcs), 4);
        for (size_t c = 0; c < COUNT_OF(causes); c++) {
            for (size_t row = 0; row < SEEDED_LAUNCHES; row++)
                assert_int_equal(table_count(launches, row, causes[c]), by_launch[row][c]);
            for (size_t row = 0; row < table_rows(pcs); row++)
                assert_int_equal(table_count(pcs, row, causes[c]),
                                 by_pc[table_count(pcs, row, "pc") / 16][c]);
        }
    }
    for (size_t c = 0; c < COUNT_OF(causes); c++)
        assert_true(of_all[c] > 100);
}

// The access that last brought `line` into the L1 of `a`.
static const seen_access *filler_of(const seen_access *a, uint64_t line) {
    const seen_access *b = a - 1;
    while (b->sm != a->sm || !enters_l1(b) || b->part.line != line || !b->outcome.missed)
        b--;
    return b;
}

static void evictions_are_counted_by_both_pcs_and_explain_every_lost_sector(void **state) {
    (void)state;
    for (const sample *s = samples; s < samples + SEEDS; s++) {
        uint64_t expected[SEEDED_SITES][SEEDED_SITES] = {0},
                 found[SEEDED_SITES][SEEDED_SITES] = {0};
        for (const seen_access *a = s->begin; a < s->end; a++)
            if (a->outcome.victim != NO_SLOT)
                expected[a->site][filler_of(a, a->outcome.victim_line)->site]++;
        const table *t = results_table(s->results, "evictions");
        uint64_t misses = 0;
        for (size_t row = 0; row < table_rows(t); row++) {
            found[table_count(t, row, "pc") / 16][table_count(t, row, "victim_pc") / 16] =
                table_count(t, row, "evictions");
            misses += table_count(t, row, "misses");
        }
        assert_memory_equal(found, expected, sizeof found);
        t = results_table(s->results, "miss_causes");
        for (size_t row = 0; row < table_rows(t); row++)
            misses -= table_count(t, row, "capacity") + table_count(t, row, "conflict");
        assert_int_equal(misses, 0);
    }
}

// ---- Use of what is fetched, and the hottest lines ----

static uint32_t words_read(const sample *s, const seen_access *miss, uint32_t fetched) {
    uint32_t read = fetched & miss->part.granules;
    for (const seen_access *a = miss + 1; a < s->end; a++) {
        if (!share_l1(s, miss, a))
            continue;
        if (a->outcome.victim != NO_SLOT && a->outcome.victim_line == miss->part.line)
            break;
        if (a->part.line == miss->part.line && is_load(a))
            read |= fetched & a->part.granules;
        else if (a->part.line == miss->part.line)
            fetched &= ~a->part.granules;
    }
    return lane_count(read);
}

static void fetched_words_are_followed_until_they_leave(void **state) {
    (void)state;
    for (const sample *s = samples; s < samples + SEEDS; s++) {
        uint64_t fetched[SEEDED_SITES] = {0}, read[SEEDED_SITES] = {0};
        for (const seen_access *a = s->begin; a < s->end; a++) {
            FOR_EACH_BIT (sector, is_load(a) ? a->outcome.misses : 0) {
                fetched[a->site] += 32;
                read[a->site] += 4 * (uint64_t)words_read(s, a, 0xffU << 8 * sector);
            }
        }
        const table *t = results_table(s->results, "fetch_use");
        assert_int_equal(table_rows(t), 4);
        for (size_t row = 0; row < table_rows(t); row++) {
            uint64_t site = table_count(t, row, "pc") / 16;
            assert_int_equal(table_count(t, row, "fetched_bytes"), fetched[site]);
            assert_int_equal(table_count(t, row, "unused_bytes"), fetched[site] - read[site]);
        }
    }
}

static void no_line_left_out_is_hotter_than_one_listed(void **state) {
    (void)state;
    for (const sample *s = samples; s < samples + SEEDS; s++) {
        uint64_t counts[SEEDED_LAUNCHES][SEEDED_LINES] = {0}, coolest[SEEDED_LAUNCHES] = {0};
        for (const seen_access *a = s->begin; a < s->end; a++)
            if (a->site != LOCAL_LOAD_SITE)
                counts[a->launch][a->part.line]++;
        const table *t = results_table(s->results, "hot_lines");
        for (size_t row = 0; row < table_rows(t); row++) {
            uint64_t launch = table_count(t, row, "launch") - 1;
            uint64_t *count = &counts[launch][table_count(t, row, "address") / 128];
            assert_int_equal(table_count(t, row, "accesses"), coolest[launch] = *count);
            *count = 0;
        }
        for (size_t launch = 0; launch < SEEDED_LAUNCHES; launch++)
            for (size_t line = 0; line < SEEDED_LINES; line++)
                assert_true(counts[launch][line] <= coolest[launch]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(histograms_equal_a_count_of_each_line),
        cmocka_unit_test(distances_equal_a_count_of_the_lines_between),
        cmocka_unit_test(reuse_is_classed_by_the_previous_access),
        cmocka_unit_test(each_miss_has_the_cause_that_plain_caches_give),
        cmocka_unit_test(evictions_are_counted_by_both_pcs_and_explain_every_lost_sector),
        cmocka_unit_test(fetched_words_are_followed_until_they_leave),
        cmocka_unit_test(no_line_left_out_is_hotter_than_one_listed),
    };
    return cmocka_run_group_tests(tests, make_samples, free_samples);
}
