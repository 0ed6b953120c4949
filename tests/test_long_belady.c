// Next uses are matched in batches of millions, and must reach from one batch into the next.
#include "tests/support/replayed.h"

enum { LINE_BYTES = 128, WAYS = 16, LOOP_LINES = WAYS + 1, LOADS = 5 << 19 };

// A loop over one line more than fits. Once the ways are full, each miss evicts the line just
// used, which comes back WAYS loads later.
enum { FEWEST_MISSES = WAYS + (LOADS - WAYS) / WAYS };

static trace *long_loop(void) {
    built_trace b = build_trace();
    build_kernel(&b, "k", &(ws_site){.kind = WS_LOAD, .space = WS_GLOBAL, .width = 4}, 1);
    build_launch(&b, &(ws_launch){.grid = {1, 1, 1}, .block = {1, 1, 1}});
    for (uint64_t load = 0; load < LOADS; load++)
        ws_stream_write(b.stream, &(ws_warp){.sm = WS_UNKNOWN_SM},
                        &(ws_record){.mask = 1, .address = {load % LOOP_LINES * LINE_BYTES}});
    return build_finish(&b);
}

static void belady_misses_once_in_each_round_at_both_levels(void **state) {
    (void)state;
    trace *t = long_loop();
    gpu g = flat_gpu("l1.line=%d l1.size=%d l1.ways=%d", LINE_BYTES, WAYS * LINE_BYTES, WAYS);
    counters in_l1 = replay_total(t, &g, (replay_options){.l1_policy = "belady"});
    assert_int_equal(load_misses(&in_l1.l1_loads), FEWEST_MISSES);

    g = flat_gpu("l1.size=0 l2.line=%d l2.size=%d l2.ways=%d", LINE_BYTES, WAYS * LINE_BYTES, WAYS);
    counters in_l2 = replay_total(t, &g, (replay_options){.l2_policy = "belady"});
    assert_int_equal(in_l2.l2_read_sectors, LOADS);
    assert_int_equal(in_l2.l2_read_hits, LOADS - FEWEST_MISSES);
    trace_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(belady_misses_once_in_each_round_at_both_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
