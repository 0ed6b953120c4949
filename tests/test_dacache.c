// DaCache in L1 equals a slow, plain model of docs/policies.md, access by access.
#include "tests/support/sector_trace.h"
#include "tests/support/seeded.h"
#include "tests/support/seen_accesses.h"

enum { MOST_SMS = 2, MOST_SETS = 70, MOST_WAYS = 100, RECORDS = 2000, ROUNDS = 44 };
enum { STORE = 3 };

static const ws_site sites[] = {{0x00, WS_LOAD, .width = SECTOR_BYTES},
                                {0x10, WS_LOAD, .width = SECTOR_BYTES},
                                {0x20, WS_LOAD, .width = SECTOR_BYTES},
                                [STORE] = {0x30, WS_STORE, .width = SECTOR_BYTES}};

typedef struct {
    uint64_t line;
    uint64_t miss; // the number of the one that brought it in
    uint32_t valid;
    bool was_hit;
} plain_line;

typedef struct {
    uint32_t count;
    plain_line lines[MOST_WAYS]; // from the top of the stack
} plain_set;

typedef struct {
    uint32_t sets, ways, coalesced, warps;
    int credit;
    uint64_t misses;
    const seen_access *last_load;
    bool last_load_hit;
    plain_set stacks[MOST_SETS];
} plain_cache;

// How often the models took the rarer turns.
static struct { uint64_t rises, falls, bypasses, passed_over; } taken;

static uint32_t depth_of(const plain_cache *c, uint32_t warps) {
    return MIN(warps * 32 / c->sets, c->ways - 1);
}

static void judge_last_load(plain_cache *c, uint32_t resident_warps) {
    if (!c->last_load || c->last_load->request_lines <= c->coalesced)
        return;
    c->credit += c->last_load_hit ? 1 : -MAX((int)c->warps - (int)c->last_load->warp_age, 1);
    if (c->credit >= 128 && c->warps < resident_warps)
        c->warps++, taken.rises++;
    if (c->credit <= -128 && c->warps > 1)
        c->warps--, taken.falls++;
    if (abs(c->credit) >= 128)
        c->credit = 0;
}

// Takes the line at `from` out of the stack, and puts `line` in at `to`, which is no deeper.
static plain_line *move_up(plain_set *set, uint32_t from, uint32_t to, plain_line line) {
    for (; from > to; from--)
        set->lines[from] = set->lines[from - 1];
    set->lines[to] = line;
    return &set->lines[to];
}

// The victim's depth, or c->ways if there is none.
static uint32_t find_victim(const plain_cache *c, const plain_set *set) {
    uint32_t victim = c->ways;
    for (uint32_t depth = depth_of(c, c->warps); depth < c->ways; depth++) {
        const plain_line *line = &set->lines[depth];
        if (line->was_hit || c->misses - line->miss >= c->sets * c->ways / 8)
            victim = depth;
    }
    taken.bypasses += victim == c->ways;
    taken.passed_over += victim < c->ways - 1;
    return victim;
}

// NULL if the access bypasses.
static plain_line *use_line(plain_cache *c, const seen_access *a) {
    plain_set *set = &c->stacks[a->part.line % c->sets];
    for (uint32_t depth = 0; depth < set->count; depth++) {
        if (set->lines[depth].line == a->part.line) {
            set->lines[depth].was_hit = true;
            return move_up(set, depth, 0, set->lines[depth]);
        }
    }
    c->last_load_hit &= a->site == STORE;
    uint32_t place = set->count < c->ways ? set->count++ : find_victim(c, set);
    c->misses++;
    if (place == c->ways)
        return NULL;
    bool divergent = a->site != STORE && a->request_lines > c->coalesced;
    return move_up(set, place, MIN(place, divergent ? depth_of(c, a->warp_age) : 0),
                   (plain_line){a->part.line, .miss = c->misses});
}

static void follow(plain_cache *c, const seen_access *a, load_counts *counts) {
    if (a->site != STORE && a->place == 0) {
        judge_last_load(c, a->resident_warps);
        c->last_load = a;
        c->last_load_hit = true;
    }
    plain_line *line = use_line(c, a);
    uint32_t hits = line ? a->part.sectors & line->valid : 0;
    assert_int_equal(a->outcome.slot == NO_SLOT, !line);
    assert_int_equal(a->outcome.hits | a->outcome.pending, hits);
    if (line)
        line->valid |= a->part.sectors;
    if (a->site != STORE) {
        counts->hits += lane_count(hits);
        counts->bypasses += line ? 0 : lane_count(a->part.sectors);
    }
}

static void check_round(uint64_t round) {
    static const uint32_t way_counts[] = {1, 2, 3, 4, 7, 10, 16, 17, 31, 65, MOST_WAYS};
    static plain_cache empty, caches[MOST_SMS];
    uint64_t seed = round;
    empty.ways = way_counts[round % COUNT_OF(way_counts)];
    empty.sets = 1 + seeded_below(&seed, MIN(MOST_SETS, 700 / empty.ways));
    empty.coalesced = 1 + seeded_below(&seed, 4);
    empty.warps = 1 + seeded_below(&seed, 6);
    uint32_t lines = empty.sets * empty.ways;
    char *policy = text_format("dacache:coalesced=%u,warps=%u", empty.coalesced, empty.warps);
    gpu g = flat_gpu("l1.size=%u l1.ways=%u sms=%u l1.fill_latency=%u", lines * LINE_BYTES,
                     empty.ways, 1 + seeded_below(&seed, MOST_SMS), round % 3 ? 0 : 40);
    // Where the lines almost fit, most loads hit whole; otherwise few do.
    trace *t = sector_trace(&seed, sites, COUNT_OF(sites), RECORDS,
                            round % 2 ? lines * 5 / 4 + 1 : lines * 4);
    replay_options options = {policy, .keep_l1 = round % 4 < 2};
    seen_accesses seen = accesses_of(t, &g, options);
    load_counts expected = {0};
    for (size_t i = 0; i < seen.list.count; i++) {
        const seen_access *a = &seen.list.items[i];
        bool emptied = !i || (a->launch != a[-1].launch && !options.keep_l1);
        for (size_t sm = 0; emptied && sm < MOST_SMS; sm++)
            caches[sm] = empty;
        follow(&caches[a->sm], a, &expected);
    }
    load_counts found = replay_total(t, &g, options).l1_loads;
    assert_int_equal(found.hits + found.pending_hits, expected.hits);
    assert_int_equal(found.bypasses, expected.bypasses);
    free(seen.list.items);
    free(policy);
    trace_close(t);
}

static void dacache_equals_its_model(void **state) {
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++)
        check_round(round);
    assert_true(taken.rises > 20 && taken.falls > 20);
    assert_true(taken.bypasses > 1000 && taken.passed_over > 1000);
}

// Two warps take turns to load 16 lines each, three times, through a set of 24 ways. LRU keeps
// nothing. DaCache keeps the older warp's lines, and the younger's enter at the bottom.
static void dacache_keeps_the_oldest_warps_load(void **state) {
    (void)state;
    built_trace b = build_trace();
    build_kernel(&b, "k", &(ws_site){.width = 4}, 1);
    build_launch(&b, &(ws_launch){.grid = {1, 1, 1}, .block = {64, 1, 1}});
    for (uint32_t turn = 0; turn < 6; turn++)
        build_strided(&b, 0, turn % 2, 0, 0xffff, turn % 2 * 16 * LINE_BYTES, LINE_BYTES);
    trace *t = build_finish(&b);
    gpu g = flat_gpu("l1.size=%u l1.ways=24", 24 * LINE_BYTES);
    assert_int_equal(replay_total(t, &g, (replay_options){.l1_policy = "lru"}).l1_loads.hits, 0);
    load_counts found = replay_total(t, &g, (replay_options){.l1_policy = "dacache"}).l1_loads;
    assert_true(found.hits >= 2 * 16);
    assert_true(found.bypasses > 0);
    trace_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dacache_equals_its_model),
        cmocka_unit_test(dacache_keeps_the_oldest_warps_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
