// The H100's own L1 equals a slow, plain model of its sets and its pool, access by access.
// The hash of a line's set is taken as it is: test_h100_probes.py checks it against hardware.
#include "analyzer/caches/cache_pool.h"
#include "tests/support/sector_trace.h"
#include "tests/support/seeded.h"
#include "tests/support/seen_accesses.h"

enum { SETS = 512, WAYS = 4, MOST_SMS = 2, RECORDS = 3000, ROUNDS = 32 };

// The first four have no hints.
static const ws_site sites[] = {
    {0x00, WS_LOAD, .width = SECTOR_BYTES},
    {0x10, WS_LOAD, .width = SECTOR_BYTES},
    {0x20, WS_LOAD, .width = SECTOR_BYTES},
    {0x30, WS_STORE, .width = SECTOR_BYTES},
    {0x40, WS_LOAD, .width = SECTOR_BYTES, .hints = WS_HINT_EVICT_FIRST},
    {0x50, WS_LOAD, .width = SECTOR_BYTES, .hints = WS_HINT_NO_ALLOCATE},
};

typedef struct {
    uint64_t line, filled_at;
    uint32_t valid;
    bool is_protected, goes_first;
} plain_line;

typedef struct {
    uint32_t count;
    plain_line lines[WAYS]; // from the safest to the next out
} plain_set;

typedef struct {
    uint32_t free_lines, pointer, latency;
    plain_set sets[SETS];
} plain_cache;

// How often the models took the rarer turns.
static struct { uint64_t from_own_set, from_other_set, passed_over; } taken;

static plain_line take_out(plain_set *set, uint32_t place) {
    plain_line line = set->lines[place];
    for (set->count--; place < set->count; place++)
        set->lines[place] = set->lines[place + 1];
    return line;
}

static plain_line *put_in(plain_set *set, uint32_t place, plain_line line) {
    for (uint32_t at = set->count++; at > place; at--)
        set->lines[at] = set->lines[at - 1];
    set->lines[place] = line;
    return &set->lines[place];
}

// The last line that is not waiting for a fill, or else the last.
static uint64_t evict(plain_set *set, uint64_t now) {
    uint32_t victim = set->count - 1;
    for (uint32_t place = 0; place < set->count; place++)
        if (set->lines[place].filled_at <= now)
            victim = place;
    taken.passed_over += victim != set->count - 1;
    return take_out(set, victim).line;
}

static void make_room(plain_cache *c, plain_set *set, const seen_access *a) {
    if (c->free_lines && set->count < WAYS) {
        c->free_lines--;
        assert_int_equal(a->outcome.victim, NO_SLOT);
        return;
    }
    if (set->count == WAYS || (set->count && set->lines[set->count - 1].goes_first)) {
        taken.from_own_set++;
    } else {
        do
            c->pointer = (c->pointer + 1) % SETS;
        while (!c->sets[c->pointer].count);
        set = &c->sets[c->pointer];
        taken.from_other_set++;
    }
    assert_int_equal(a->outcome.victim_line, evict(set, a->time));
}

// The line that was in front stays protected, if it was, beside the one that takes its place.
static plain_line *protect(plain_set *set, uint32_t place) {
    plain_line line = take_out(set, place);
    for (uint32_t other = place ? 1 : 0; other < set->count; other++)
        set->lines[other].is_protected = false;
    line.is_protected = true;
    line.goes_first = false;
    return put_in(set, 0, line);
}

static plain_line *put_last(plain_set *set, plain_line line) {
    line.is_protected = false;
    line.goes_first = true;
    return put_in(set, set->count, line);
}

// NULL if the access takes no line.
static plain_line *use_line(plain_cache *c, const seen_access *a) {
    const ws_site *site = &sites[a->site];
    plain_set *set = &c->sets[pool_set_of(a->part.line)];
    for (uint32_t place = 0; place < set->count; place++) {
        plain_line *line = &set->lines[place];
        if (line->line != a->part.line)
            continue;
        if (site->hints)
            return put_last(set, take_out(set, place));
        return site->kind == WS_LOAD && a->part.sectors & ~line->valid ? line : protect(set, place);
    }
    if (site->hints & WS_HINT_NO_ALLOCATE)
        return NULL;
    make_room(c, set, a);
    uint32_t behind = 0;
    while (behind < set->count && set->lines[behind].is_protected)
        behind++;
    plain_line line = {.line = a->part.line};
    return site->hints ? put_last(set, line) : put_in(set, behind, line);
}

// Returns the sectors that a load hits.
static uint32_t follow(plain_cache *c, const seen_access *a) {
    plain_line *line = use_line(c, a);
    bool is_load = sites[a->site].kind == WS_LOAD;
    uint32_t hits = line ? a->part.sectors & line->valid : 0;
    assert_int_equal(a->outcome.hits | a->outcome.pending, hits);
    if (line && is_load && hits != a->part.sectors)
        line->filled_at = a->time + c->latency;
    if (line)
        line->valid |= a->part.sectors;
    return is_load ? lane_count(hits) : 0;
}

static void check_round(uint64_t round) {
    static const uint32_t pool_sizes[] = {1, 7, 100, 511, 1023, 1536, 1917, SETS * WAYS};
    static plain_cache empty, caches[MOST_SMS];
    uint64_t seed = round;
    empty.free_lines = pool_sizes[round % COUNT_OF(pool_sizes)];
    empty.latency = 300 * seeded_below(&seed, 3);
    // It sets the pace itself, or follows LRU.
    const char *pace = seeded_below(&seed, 2) ? "hopper" : "lru";
    gpu g = flat_gpu("l1.size=%u l1.ways=1 l1.policy=%s sms=%u l1.fill_latency=%u l1.write=through "
                     "l1.local_write=through l1.write_allocate=lazy",
                     empty.free_lines * LINE_BYTES, pace, 1 + seeded_below(&seed, MOST_SMS),
                     empty.latency);
    trace *t = sector_trace(&seed, sites, round < ROUNDS / 2 ? 4 : COUNT_OF(sites), RECORDS,
                            3 * empty.free_lines);
    replay_options options = {"hopper", .keep_l1 = round % 3 == 0};
    seen_accesses seen = accesses_of(t, &g, options);
    uint64_t hits = 0;
    for (size_t i = 0; i < seen.list.count; i++) {
        const seen_access *a = &seen.list.items[i];
        bool emptied = !i || (a->launch != a[-1].launch && !options.keep_l1);
        for (size_t sm = 0; emptied && sm < MOST_SMS; sm++)
            caches[sm] = empty;
        hits += follow(&caches[a->sm], a);
    }
    load_counts found = replay_total(t, &g, options).l1_loads;
    assert_int_equal(found.hits + found.pending_hits, hits);
    free(seen.list.items);
    trace_close(t);
}

static void hopper_equals_its_model(void **state) {
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++)
        check_round(round);
    assert_true(taken.from_own_set > 1000 && taken.from_other_set > 1000 &&
                taken.passed_over > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(hopper_equals_its_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
