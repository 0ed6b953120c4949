// Where and in what order each scheduler runs blocks, on grids small enough to work out by hand.
#include "policies/schedule.h"
#include "tests/support/replayed.h"
#include "tests/support/seeded.h"

enum { MOST_SMS = 7, MOST_BLOCKS = 400, LINE_BYTES = 128 };

// Each SM's blocks as digits, in the order of their first loads, with a space after each launch.
typedef struct {
    char by_sm[MOST_SMS][2 * MOST_BLOCKS + 3];
    uint32_t starts[MOST_BLOCKS];
} roll;

static void note_launch(void *context, const launch_start *start) {
    for (int sm = 0; start->launch && sm < MOST_SMS; sm++) {
        char *text = ((roll *)context)->by_sm[sm];
        text[strlen(text)] = ' ';
    }
}

static void note_block(void *context, const request *q, const l1_outcome *outcomes) {
    (void)outcomes;
    roll *r = context;
    if (q->site_number != 0)
        return;
    r->by_sm[q->warp.sm][strlen(r->by_sm[q->warp.sm])] = (char)('0' + q->warp.block % 10);
    r->starts[q->warp.block]++;
}

// A block loads the lines that its script's letters name.
static trace *trace_of(int launches, const char *const *scripts, uint32_t blocks) {
    built_trace b = build_trace();
    build_kernel(&b, "k", (ws_site[]){{.width = 4}, {.pc = 16, .width = 4}}, 2);
    for (int launch = 0; launch < launches; launch++) {
        build_launch(&b, &(ws_launch){.grid = {blocks, 1, 1}, .block = {32, 1, 1}});
        for (uint32_t block = 0; block < blocks; block++)
            for (const char *line = scripts[block]; *line; line++)
                build_strided(&b, block, 0, line > scripts[block], 1, (uint64_t)*line * LINE_BYTES,
                              0);
    }
    return build_finish(&b);
}

#define TRACE(launches, ...)                                                                       \
    trace_of(launches, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static roll roll_of(const trace *t, const char *name, uint32_t sms, uint32_t resident) {
    roll r = {0};
    gpu g = flat_gpu("sms=%u sm.max_blocks=%u", sms, resident);
    replay_total(
        t, &g,
        (replay_options){
            .schedule = name, .on_launch = note_launch, .on_request = note_block, .context = &r});
    return r;
}

static void expect(trace *t, const char *name, uint32_t resident, const char *first_sm,
                   const char *second_sm) {
    roll r = roll_of(t, name, 2, resident);
    assert_string_equal(r.by_sm[0], first_sm);
    assert_string_equal(r.by_sm[1], second_sm);
    trace_close(t);
}

static void every_second_launch_runs_backwards(void **state) {
    (void)state;
    expect(TRACE(3, "a", "b", "c", "d", "e"), "reverse", 1, "024 420 024", "13 31 13");
    expect(TRACE(3, "a", "b", "c", "d", "e"), "aligned", 1, "012 012 012", "34 34 34");
    expect(TRACE(3, "a", "b", "c", "d", "e"), "aligned-reverse", 1, "012 210 012", "34 43 34");
}

static void a_group_waits_for_room_for_all_of_it(void **state) {
    (void)state;
    // The first SM has a free slot sooner, but the second has two free sooner.
    expect(TRACE(1, "a", "bbbbbbbbb", "cc", "dd", "e", "f"), "bcs", 2, "01", "2345");
    expect(TRACE(1, "a", "b", "c", "d"), "bcs:group=3", 4, "012", "3");
    expect(TRACE(1, "a", "b", "c", "d"), "bcs", 1, "02", "13");
}

static void an_idle_sm_steals_from_the_tail(void **state) {
    (void)state;
#define UNEVEN TRACE(1, "aaaaaaaaaaaaaaaaaaaa", "b", "c", "d", "e", "f", "g", "h", "i", "j")
    expect(UNEVEN, "aligned", 1, "01234", "56789");
    expect(UNEVEN, "aligned:steal=yes", 1, "0", "567894321");
    expect(UNEVEN, "paver-kway:steal=no", 1, "01234", "56789");
    // Four wait, which is two above the mean; then two, then one.
    expect(UNEVEN, "paver-kway", 1, "0", "567893421");
}

// The edges are 0-3 (3), 0-1 (1), 3-5 (2), 1-5 (1) and 2-4 (1).
static void a_spanning_tree_takes_the_heaviest_edge_next(void **state) {
    (void)state;
    trace *t = TRACE(1, "abcd", "dg", "h", "abcef", "h", "efg");
    assert_string_equal(roll_of(t, "paver-mst", 1, 1).by_sm[0], "035124");
    expect(t, "paver-mst", 3, "035", "124");
}

static void partitions_keep_sharers_together(void **state) {
    (void)state;
    static const char *const names[] = {"paver-kway", "paver-recursive"};
    trace *t = TRACE(1, "a", "b", "b", "a", "b", "a", "a", "b");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        roll r = roll_of(t, names[i], 2, 4);
        bool first_has_0 = r.by_sm[0][0] == '0';
        assert_string_equal(r.by_sm[!first_has_0], "0356");
        assert_string_equal(r.by_sm[first_has_0], "1247");
    }
    trace_close(t);
}

static void every_block_runs_once(void **state) {
    (void)state;
    static char texts[MOST_BLOCKS][8];
    const char *scripts[MOST_BLOCKS];
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        uint32_t blocks = 1 + seeded_below(&seed, round % 2 ? MOST_BLOCKS : 12);
        uint32_t sms = 1 + seeded_below(&seed, MOST_SMS), resident = 1 + seeded_below(&seed, 5);
        memset(texts, 0, sizeof texts);
        for (uint32_t block = 0; block < blocks; block++) {
            for (uint32_t i = 1 + seeded_below(&seed, 7); i--;)
                texts[block][i] = (char)(1 + seeded_below(&seed, 127));
            scripts[block] = texts[block];
        }
        trace *t = trace_of(2, scripts, blocks);
        for (size_t i = 0; i < schedule_list().count; i++) {
            const schedule *s = schedule_list().modules[i];
            if (!s->rearranges)
                continue;
            roll r = roll_of(t, s->description.name, sms, resident);
            for (uint32_t block = 0; block < blocks; block++)
                assert_int_equal(r.starts[block], 2);
        }
        trace_close(t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_second_launch_runs_backwards),
        cmocka_unit_test(a_group_waits_for_room_for_all_of_it),
        cmocka_unit_test(an_idle_sm_steals_from_the_tail),
        cmocka_unit_test(a_spanning_tree_takes_the_heaviest_edge_next),
        cmocka_unit_test(partitions_keep_sharers_together),
        cmocka_unit_test(every_block_runs_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
