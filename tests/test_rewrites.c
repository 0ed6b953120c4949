// What-ifs on traces that CSV cannot hold: with allocations, with times, and with very long loops.
#include "analyzer/what_ifs/apply.h"
#include "analyzer/what_ifs/what_if.h"
#include "tests/support/replayed.h"

enum { ARRAY = 1 << 24, OTHER_ARRAY = 1 << 28 };

static const ws_site loads[] = {
    {.pc = 0x10, .width = 4}, {.pc = 0x20, .width = 4}, {.pc = 0x30, .width = 4}};

// Its one allocation lies apart from both arrays, as it does from __device__ variables.
static built_trace begin_trace(uint32_t blocks, uint32_t flags) {
    built_trace b = build_trace();
    ws_write_event(b.writer, &(ws_event){.kind = WS_ALLOCATE, .address = 4096, .bytes = 4096});
    build_launch(&b,
                 &(ws_launch){build_kernel(&b, "k", loads, COUNT_OF(loads)), .grid = {blocks, 1, 1},
                              .block = {WS_LANES, 1, 1}, .flags = flags});
    return b;
}

static counters replay_changed(built_trace *b, const char *name) {
    trace *t = build_finish(b);
    gpu g = flat_gpu("l1.line=128 l1.sector=32");
    ws_error error;
    choice what_if;
    what_if_request request = {.what_if = &what_if};
    assert_ok(choice_parse(what_if_list(), name, &what_if, &error), error);
    assert_ok(request.arrays = array_catalog_open(t, &error), error);
    trace *changed =
        what_if_apply(&(replay_setup){t, &g, .selected = &(bool){true}}, &request, &error);
    assert_ok(changed && trace_verify(changed, &error), error);
    counters total = replay_total(changed, &g, (replay_options){0});
    trace_close(changed);
    array_catalog_close(request.arrays);
    choice_free(&what_if);
    trace_close(t);
    return total;
}

static void soa_finds_arrays_outside_every_allocation(void **state) {
    (void)state;
    built_trace b = begin_trace(8, 0);
    for (uint64_t block = 0; block < 8; block++) {
        build_strided(&b, block, 0, 0, UINT32_MAX, ARRAY + block * 32 * 12 + 4, 12);
        build_strided(&b, block, 0, 1, UINT32_MAX, ARRAY + block * 32 * 12 + 8, 12);
        build_strided(&b, block, 0, 2, UINT32_MAX, OTHER_ARRAY + block * 32 * 40, 40);
    }
    assert_int_equal(replay_changed(&b, "soa").traffic[GLOBAL_LOAD].sectors, 8 * 3 * 4);
}

// Lane i makes i + 1 trips, each of two loads: 528 trips fill 17 rounds.
static void flatten_keeps_unnamed_arrays_apart_in_a_timed_launch(void **state) {
    (void)state;
    built_trace b = begin_trace(1, WS_LAUNCH_TIMED);
    for (uint32_t step = 0; step < 2 * WS_LANES; step++) {
        ws_record r = {.site = step % 2, .mask = UINT32_MAX << step / 2, .time = 10 * step};
        for (uint64_t lane = 0; lane < WS_LANES; lane++)
            r.address[lane] = (r.site ? OTHER_ARRAY : ARRAY) + 2 * lane * (lane + 1) + step / 2 * 4;
        ws_stream_write(b.stream, &(ws_warp){0, 0, 0}, &r);
    }
    counters total = replay_changed(&b, "flatten");
    assert_int_equal(total.traffic[GLOBAL_LOAD].requests, 2 * 17);
    assert_int_equal(total.traffic[GLOBAL_LOAD].sectors, 2 * 528 * 4 / 32);
}

// A visit too long to hold is flattened in pieces, each of which may end with a short round.
static void a_very_long_loop_loses_no_access(void **state) {
    (void)state;
    enum { TRIPS = 160000, BUSY_LANES = 8, ACCESSES = TRIPS * BUSY_LANES };
    built_trace b = begin_trace(1, 0);
    build_strided(&b, 0, 0, 0, UINT32_MAX, ARRAY, 0);
    for (uint64_t trip = 0; trip < TRIPS; trip++)
        build_strided(&b, 0, 0, 1, (1 << BUSY_LANES) - 1, OTHER_ARRAY + trip * BUSY_LANES * 32, 32);
    counters total = replay_changed(&b, "flatten");
    assert_int_equal(total.traffic[GLOBAL_LOAD].sectors, 1 + ACCESSES);
    assert_in_range(total.traffic[GLOBAL_LOAD].requests, 1 + ACCESSES / 32, 2 + ACCESSES / 32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(soa_finds_arrays_outside_every_allocation),
        cmocka_unit_test(flatten_keeps_unnamed_arrays_apart_in_a_timed_launch),
        cmocka_unit_test(a_very_long_loop_loses_no_access),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
