// `bound` equals its definition by Belady's MIN, and never exceeds an exhaustive search.
#include "tests/support/replayed.h"
#include "tests/support/seeded.h"

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, POSITIONS = 4, ALL_SECTORS = 15 };
enum { MOST_WAYS = 5, MOST_STEPS = 200, NO_LINE = 255 };

typedef struct {
    uint8_t line, sectors;
    bool store;
} step;

typedef struct {
    step steps[MOST_STEPS];
    uint32_t count, sets, ways;
    bool may_bypass;
} problem;

static problem random_problem(uint64_t seed, uint32_t count, uint32_t sets, uint32_t ways,
                              bool stores) {
    problem p = {.count = count, .sets = sets, .ways = ways, .may_bypass = seed % 3 == 0};
    uint32_t lines = sets * (ways + 1 + seeded_below(&seed, 3));
    for (step *s = p.steps; s < p.steps + count; s++) {
        s->line = (uint8_t)seeded_below(&seed, lines);
        s->sectors = (uint8_t)(seeded_below(&seed, 3) ? 1U << seeded_below(&seed, POSITIONS)
                                                      : 1 + seeded_below(&seed, ALL_SECTORS));
        s->store = stores && seeded_below(&seed, 4) == 0;
    }
    return p;
}

static trace *trace_of(const problem *p) {
    built_trace b = build_trace();
    const ws_site sites[] = {{0x00, WS_LOAD, .width = SECTOR_BYTES},
                             {0x10, WS_STORE, .width = SECTOR_BYTES}};
    build_kernel(&b, "k", sites, COUNT_OF(sites));
    build_launch(&b, &(ws_launch){.grid = {1, 1, 1}, .block = {32, 1, 1}});
    for (const step *s = p->steps; s < p->steps + p->count; s++)
        build_strided(&b, 0, 0, s->store, s->sectors, (uint64_t)s->line * LINE_BYTES, SECTOR_BYTES);
    return build_finish(&b);
}

static uint64_t misses_of(const problem *p, const trace *t, const char *policy) {
    gpu g = flat_gpu("l1.size=%u l1.ways=%u", p->sets * p->ways * LINE_BYTES, p->ways);
    counters found = replay_total(t, &g, (replay_options){.l1_policy = policy});
    return load_misses(&found.l1_loads);
}

static uint64_t bound_of(const problem *p, const trace *t) {
    return misses_of(p, t, p->may_bypass ? "bound:bypass=yes" : "bound");
}

static uint32_t next_use(const problem *p, uint32_t now, uint8_t line, uint32_t sectors) {
    while (++now < p->count && !(p->steps[now].line == line && p->steps[now].sectors & sectors)) {
    }
    return now;
}

// MIN on the accesses to one set that touch any of `sectors`.
static uint64_t min_misses(const problem *p, uint32_t set, uint32_t sectors) {
    uint8_t held[MOST_WAYS];
    memset(held, NO_LINE, sizeof held);
    uint64_t misses = 0;
    for (uint32_t now = 0; now < p->count; now++) {
        step s = p->steps[now];
        if (s.line % p->sets != set || !(s.sectors & sectors) || memchr(held, s.line, p->ways))
            continue;
        misses++;
        uint8_t *victim = p->may_bypass ? &s.line : held;
        for (uint8_t *way = held; way < held + p->ways; way++)
            if (next_use(p, now, *way, sectors) > next_use(p, now, *victim, sectors))
                victim = way;
        *victim = s.line;
    }
    return misses;
}

static uint64_t defined_bound(const problem *p) {
    uint64_t total = 0;
    for (uint32_t set = 0; set < p->sets; set++) {
        uint64_t by_position = 0, by_tag = min_misses(p, set, ALL_SECTORS);
        for (uint32_t position = 0; position < POSITIONS; position++)
            by_position += min_misses(p, set, 1U << position);
        total += MAX(by_position, by_tag);
    }
    return total;
}

static void bound_is_min_by_position_and_by_tag(void **state) {
    (void)state;
    static const char *const allocating[] = {"lru",   "lifo",   "fifo",     "random",       "srrip",
                                             "drrip", "belady", "priority", "p-opt:epoch=8"};
    for (uint32_t round = 0; round < 200; round++) {
        problem p = random_problem(round, MOST_STEPS, 1 + round % 4, 1 + round % MOST_WAYS, false);
        trace *t = trace_of(&p);
        uint64_t bound = bound_of(&p, t);
        assert_int_equal(bound, defined_bound(&p));
        assert_true(misses_of(&p, t, "ideal") <= bound);
        assert_true(misses_of(&p, t, "belady") <= misses_of(&p, t, "lru"));
        for (size_t i = 0; i < COUNT_OF(allocating); i++)
            assert_true(bound <= misses_of(&p, t, allocating[i]));
        trace_close(t);
    }
}

typedef struct {
    uint8_t lines[MOST_WAYS], valid[MOST_WAYS];
} contents;

// The fewest load misses from `now` on in one set, over every choice of victims.
static uint64_t search(const problem *p, uint32_t now, contents held) {
    if (now == p->count)
        return 0;
    step s = p->steps[now];
    bool found = memchr(held.lines, s.line, p->ways);
    uint64_t cost = s.store ? 0 : lane_count(s.sectors);
    uint64_t best = p->may_bypass && !found ? cost + search(p, now + 1, held) : UINT64_MAX;
    for (uint32_t way = 0; way < p->ways; way++) {
        if (found && held.lines[way] != s.line)
            continue;
        contents next = held;
        uint32_t valid = found ? held.valid[way] : 0;
        next.lines[way] = s.line;
        next.valid[way] = (uint8_t)(valid | s.sectors);
        uint64_t total = (s.store ? 0 : lane_count(s.sectors & ~valid)) + search(p, now + 1, next);
        best = MIN(best, total);
    }
    return best;
}

static void bound_never_exceeds_the_optimum(void **state) {
    (void)state;
    enum { ROUNDS = 1500 };
    uint32_t tight = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        problem p = random_problem(round, 5 + round % 7, 1, 2 + round % 2, round % 5 < 2);
        contents empty = {0};
        memset(empty.lines, NO_LINE, sizeof empty.lines);
        trace *t = trace_of(&p);
        uint64_t bound = bound_of(&p, t), optimum = search(&p, 0, empty);
        assert_in_range(bound, misses_of(&p, t, "ideal"), optimum);
        tight += bound == optimum;
        trace_close(t);
    }
    assert_true(tight > ROUNDS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bound_is_min_by_position_and_by_tag),
        cmocka_unit_test(bound_never_exceeds_the_optimum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
