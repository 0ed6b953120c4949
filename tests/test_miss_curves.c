// Miss-rate curves against a fully associative replay at each size, and the stack behind them.
#include "analyzer/locality/lru_stack.h"
#include "tests/support/localized.h"
#include "tests/support/seeded.h"

enum { RECORDS = 700 };

// Over all launches. Past the end of a launch's curve, its misses are those of the last size.
static uint64_t misses_at(const table *curves, const char *level, uint64_t bytes) {
    uint64_t misses[SEEDED_LAUNCHES] = {0};
    for (size_t row = 0; row < table_rows(curves); row++)
        if (!strcmp(table_text(curves, row, "level"), level) &&
            table_count(curves, row, "cache_bytes") <= bytes)
            misses[table_count(curves, row, "launch") - 1] = table_count(curves, row, "misses");
    return misses[0] + misses[1] + misses[2];
}

// Fills are instant, so the order of accesses is the same at every size.
static void check_curve(uint64_t seed, const char *level, const char *settings, bool with_writes,
                        replay_options options) {
    trace *t = seeded_trace(seed, RECORDS, with_writes);
    gpu g = flat_gpu("%s", settings);
    bool is_l1 = !strcmp(level, "l1");
    uint64_t line = is_l1 ? g.l1.cache.line : g.l2.cache.line, sizes = 0;
    results *r = locality_of(t, &g, options);
    const table *curves = results_table(r, "miss_curve");
    for (size_t row = 0; row < table_rows(curves); row++) {
        size_t bytes = table_count(curves, row, "cache_bytes");
        // A smaller L2 is not given all of the host's copy.
        if (strcmp(table_text(curves, row, "level"), level) != 0 ||
            table_count(curves, row, "launch") != 1 || (!is_l1 && bytes < 512))
            continue;
        gpu one_set = flat_gpu("%s %s.size=%zu %s.ways=%zu%s", settings, level, bytes, level,
                               (size_t)(bytes / line), is_l1 ? "" : " l2.slices=1");
        counters c = replay_total(t, &one_set, options);
        assert_int_equal(misses_at(curves, level, bytes),
                         is_l1 ? c.l1_loads.line_misses + c.l1_loads.sector_misses +
                                     c.l1_loads.bypasses
                               : c.l2_read_sectors - c.l2_read_hits);
        sizes++;
    }
    assert_true(sizes > 20);
    results_free(r);
    trace_close(t);
}

static void l1_curves_equal_replays(void **state) {
    (void)state;
    static const char *const settings[] = {
        "l1.size=4608 l1.ways=4",
        "sms=3 l1.write=through l1.write_allocate=lazy",
        "sms=2 l1.write_allocate=lazy l1.line=256 l1.size=11K l1.ways=2",
        "l1.line=32 l1.size=1K",
    };
    for (uint64_t seed = 0; seed < 2 * COUNT_OF(settings); seed++)
        check_curve(seed, "l1", settings[seed / 2], true, (replay_options){.keep_l1 = seed % 2});
}

static void l2_curves_equal_replays(void **state) {
    (void)state;
    static const char *const settings[] = {
        "sms=3 l1.size=1K l1.write=through l1.write_allocate=lazy l2.size=22K l2.slices=4",
        "sms=2 l1.size=2K l2.size=16K l2.slices=2",
        "sms=2 l1.size=1K l2.size=16K l2.line=64 l2.sector=16",
    };
    for (uint64_t seed = 0; seed < 2 * COUNT_OF(settings); seed++)
        check_curve(seed, "l2", settings[seed / 2], true, (replay_options){.cold = seed % 2});
    check_curve(9, "l2", "sms=2 l1.size=1K l2.size=16K dram.fetch=64", false, (replay_options){0});
}

// A copy is read back from its end, so a cache of n lines hits exactly n times.
static void a_copy_enters_the_curve_in_order_of_address(void **state) {
    (void)state;
    enum { LINES = 64, LINE_BYTES = 128 };
    built_trace b = build_trace();
    build_kernel(&b, "k", &(ws_site){.width = 4}, 1);
    ws_write_event(b.writer, &(ws_event){.kind = WS_COPY_TO_DEVICE, .bytes = LINES * LINE_BYTES});
    build_launch(&b, &(ws_launch){.grid = {1, 1, 1}, .block = {32, 1, 1}});
    for (uint64_t line = LINES; line--;)
        build_strided(&b, 0, 0, 0, 1, line * LINE_BYTES, 0);
    trace *t = build_finish(&b);
    gpu g = flat_gpu("l2.size=16K l2.ways=16 l2.slices=4 l2.copy_share=100");
    results *r = locality_of(t, &g, (replay_options){0});
    for (uint64_t lines = 4; lines <= LINES; lines *= 2)
        assert_int_equal(misses_at(results_table(r, "miss_curve"), "l2", lines * LINE_BYTES),
                         LINES - lines);
    results_free(r);
    trace_close(t);
}

// Enough uses for a tree of three levels, renumbered many times.
static void distances_equal_places_in_a_list(void **state) {
    (void)state;
    enum { LINES = 6000, USES = 150000 };
    static uint32_t recent_first[LINES + 1];
    lru_stack stack = {0};
    uint64_t seed = 1;
    for (uint32_t use = 0, count = 0; use < USES; use++) {
        uint32_t place = seeded_below(&seed, 1 + (count >> seeded_below(&seed, 12)));
        place = count < LINES && use % 8 == 0 ? count : MIN(place, LINES - 1);
        bool is_new = place == count;
        uint32_t number = is_new ? count++ : recent_first[place];
        memmove(recent_first + 1, recent_first, place * sizeof *recent_first);
        recent_first[0] = number;
        VECTOR_COVER(stack.lines, count);
        // With the modelled size at the distance and then just above it, the need pins it exactly.
        uint64_t own_lines = place + use % 2;
        stack_use found = lru_stack_use(&stack, number, own_lines);
        lru_stack_fill(&stack, number, 1);
        assert_int_equal(found.distance, is_new ? NEVER_USED : distance_bin(place));
        assert_int_equal(found.needs[0] < need_of(own_lines, own_lines), !is_new && use % 2);
    }
    lru_stack_clear(&stack);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(l1_curves_equal_replays),
        cmocka_unit_test(l2_curves_equal_replays),
        cmocka_unit_test(a_copy_enters_the_curve_in_order_of_address),
        cmocka_unit_test(distances_equal_places_in_a_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
