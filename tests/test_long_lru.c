// Short ranks are renumbered every few thousand accesses. LRU must not notice.
#include "tests/support/built_trace.h"
#include "tests/support/replayed.h"
#include "tests/support/seeded.h"

enum { SETS = 5, WAYS = 16, LINE_BYTES = 128, ACCESSES = 150000 };
enum { LOAD, STREAMING_LOAD, STORE };

typedef struct {
    uint64_t lines[SETS][WAYS], ranks[SETS][WAYS];
} plain_lru;

static bool plain_use(plain_lru *c, uint64_t line, uint64_t rank) {
    uint64_t *lines = c->lines[line % SETS], *ranks = c->ranks[line % SETS];
    int found = -1, lowest = 0;
    for (int way = 0; way < WAYS; way++) {
        found = ranks[way] && lines[way] == line ? way : found;
        lowest = ranks[way] < ranks[lowest] ? way : lowest;
    }
    lines[found < 0 ? lowest : found] = line;
    ranks[found < 0 ? lowest : found] = rank;
    return found >= 0;
}

// One set is so rarely used that its lines live through many renumberings.
static uint64_t random_line(uint64_t *seed) {
    uint64_t set = seeded_below(seed, 500) ? 1 + seeded_below(seed, SETS - 1) : 0;
    return seeded_below(seed, 24) * SETS + set;
}

// Returns the trace, and the sectors that its loads hit.
static trace *random_trace(uint64_t head_start, uint64_t store_credit, uint64_t *hits) {
    const ws_site sites[] = {{.width = 4},
                             {.pc = 4096, .width = 4, .hints = WS_HINT_EVICT_FIRST},
                             {.pc = 8192, .kind = WS_STORE, .width = 4}};
    built_trace b = build_trace();
    build_kernel(&b, "k", sites, COUNT_OF(sites));
    build_launch(&b, &(ws_launch){.grid = {1, 1, 1}, .block = {32, 1, 1}});
    plain_lru model = {0};
    uint64_t seed = store_credit;
    for (uint64_t tick = 1; tick <= ACCESSES; tick++) {
        uint32_t site = seeded_below(&seed, COUNT_OF(sites));
        uint64_t line = random_line(&seed);
        uint64_t credit =
            (site == STREAMING_LOAD ? 0 : head_start) + (site == STORE ? store_credit : 0);
        *hits += plain_use(&model, line, tick + credit) && site != STORE ? 4 : 0;
        build_strided(&b, 0, 0, site, UINT32_MAX, line * LINE_BYTES, 4);
    }
    return build_finish(&b);
}

static void l1_keeps_its_order(void **state) {
    (void)state;
    uint64_t hits = 0;
    trace *t = random_trace(0, 0, &hits);
    gpu g = flat_gpu("l1.size=%u l1.ways=%u", SETS * WAYS * LINE_BYTES, WAYS);
    assert_int_equal(replay_total(t, &g, (replay_options){0}).l1_loads.hits, hits);
    trace_close(t);
}

static void l2_keeps_its_hints_and_credits(void **state) {
    (void)state;
    for (uint32_t percent = 0; percent <= 1000; percent += 250) {
        uint64_t hits = 0;
        trace *t = random_trace(UINT64_C(1) << 40, SETS * WAYS * percent / 100, &hits);
        gpu g = flat_gpu("l1.size=0 l2.size=%u l2.ways=%u l2.hints=yes l2.dirty_credit=%u",
                         SETS * WAYS * LINE_BYTES, WAYS, percent);
        assert_int_equal(replay_total(t, &g, (replay_options){0}).l2_read_hits, hits);
        trace_close(t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(l1_keeps_its_order),
                                       cmocka_unit_test(l2_keeps_its_hints_and_credits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
