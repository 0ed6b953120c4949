// The order in which the clock takes blocks and warps, on traces small enough to work out by hand.
#include "tests/support/replayed.h"

enum { LOAD, BARRIER };

// A load's address is a letter, times the line size. Each SM's letters are gathered in order.
typedef struct {
    char by_sm[2][32];
} spelling;

static void spell(void *context, const request *q, const l1_outcome *outcomes) {
    (void)outcomes;
    char *text = ((spelling *)context)->by_sm[q->warp.sm];
    text[strlen(text)] = (char)q->lines[0].line;
}

// One script per warp: letters to load, and | for a barrier.
static trace *trace_of(ws_launch launch, const char *const *scripts, uint32_t count) {
    built_trace b = build_trace();
    build_kernel(&b, "k", (ws_site[]){{.width = 4}, {.kind = WS_BARRIER}}, 2);
    uint32_t block_warps = launch.block[0] / WS_LANES;
    launch.grid[0] = count / block_warps;
    launch.grid[1] = launch.grid[2] = launch.block[1] = launch.block[2] = 1;
    build_launch(&b, &launch);
    for (uint32_t w = 0; w < count; w++)
        for (const char *step = scripts[w]; *step; step++)
            build_strided(&b, w / block_warps, w % block_warps, *step == '|' ? BARRIER : LOAD, 1,
                          (uint64_t)*step * 128, 0);
    return build_finish(&b);
}

static void expect(trace *t, gpu g, const char *first_sm, const char *second_sm) {
    spelling s = {0};
    replay_total(t, &g, (replay_options){.on_request = spell, .context = &s});
    assert_string_equal(s.by_sm[0], first_sm);
    assert_string_equal(s.by_sm[1], second_sm);
    trace_close(t);
}

#define TRACE(threads, ...)                                                                        \
    trace_of((ws_launch){.block = {threads}}, (const char *[]){__VA_ARGS__},                       \
             COUNT_OF(((const char *[]){__VA_ARGS__})))

static void warps_take_turns(void **state) {
    (void)state;
    expect(TRACE(96, "abc", "d", "ef"), flat_gpu("sms=1"), "adebfc", "");
    expect(TRACE(96, "abc", "d", "ef"), flat_gpu("sm.warp_order=greedy-then-oldest"), "abcdef", "");
}

static void a_barrier_holds_its_own_block_until_every_warp_arrives_or_ends(void **state) {
    (void)state;
    expect(TRACE(64, "|x", "abc|y"), flat_gpu("sms=1"), "abcxy", "");
    expect(TRACE(64, "|x", "abc"), flat_gpu("sms=1"), "abcx", "");
    expect(TRACE(64, "|x", "abc|", "|y", "|z"), flat_gpu("sms=1"), "abyzcx", "");
}

static void a_warp_that_misses_waits_while_one_that_hits_goes_on(void **state) {
    (void)state;
    expect(TRACE(64, "abc", "dddd"), flat_gpu("l1.fill_latency=100"), "adbdddc", "");
}

static void blocks_go_round_the_sms_and_then_to_the_first_with_room(void **state) {
    (void)state;
    expect(TRACE(32, "a", "b", "c", "d", "e"), flat_gpu("sms=2"), "ace", "bd");
    expect(TRACE(32, "aaaaa", "b", "c", "d"), flat_gpu("sms=2 sm.max_blocks=1"), "aaaaa", "bcd");
}

static void registers_and_shared_memory_limit_the_resident_blocks(void **state) {
    (void)state;
    const char *const scripts[] = {"aaa", "bbb", "ccc", "ddd", "eee"};
    expect(trace_of((ws_launch){.block = {32}, .smem_bytes = 400}, scripts, 3),
           flat_gpu("sm.smem=1K"), "abababccc", "");
    // 40 registers take 1,280 a warp, so each quarter of 8,192 holds one warp.
    expect(trace_of((ws_launch){.block = {32}, .registers = 40}, scripts, 5),
           flat_gpu("sm.registers=8192"), "abcdabcdabcdeee", "");
}

static void a_sector_on_its_way_is_a_pending_hit(void **state) {
    (void)state;
    trace *t = TRACE(64, "aa", "a");
    gpu g = flat_gpu("l1.fill_latency=100");
    load_counts loads = replay_total(t, &g, (replay_options){0}).l1_loads;
    assert_true(loads.line_misses == 1 && loads.pending_hits == 1 && loads.hits == 1);
    trace_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warps_take_turns),
        cmocka_unit_test(a_barrier_holds_its_own_block_until_every_warp_arrives_or_ends),
        cmocka_unit_test(a_warp_that_misses_waits_while_one_that_hits_goes_on),
        cmocka_unit_test(blocks_go_round_the_sms_and_then_to_the_first_with_room),
        cmocka_unit_test(registers_and_shared_memory_limit_the_resident_blocks),
        cmocka_unit_test(a_sector_on_its_way_is_a_pending_hit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
