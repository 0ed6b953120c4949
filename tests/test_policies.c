// Each policy equals a slow, plain model of its rule, at either level and over many geometries.
// Those of DaCache in L1 and of hopper have files of their own.
#include "tests/support/replayed.h"
#include "tests/support/sector_trace.h"
#include "tests/support/seeded.h"

enum { MOST_SMS = 3, ROUNDS = 75 };
enum { SHARED_LOAD, OTHER_LOAD, STORE, SITES };

static const ws_site sites[SITES] = {{0x00, WS_LOAD, .width = SECTOR_BYTES},
                                     {0x10, WS_LOAD, .width = SECTOR_BYTES},
                                     {0x20, WS_STORE, .width = SECTOR_BYTES}};

typedef struct {
    uint64_t line;
    uint32_t sectors, site;
    bool flush; // the cache is emptied here, and this is no access
} plain_access;

typedef VECTOR(plain_access) access_list;

typedef struct {
    uint64_t line, allocated_at, used_at;
    uint64_t next_use, epoch; // UINT64_MAX for never
    uint32_t valid, dirty, prediction;
    bool shared, favoured;
} plain_line;

typedef enum {
    LRU,
    LIFO,
    IDEAL,
    SPLIT,
    FIFO,
    PRIORITY,
    BYPASS,
    BELADY,
    P_OPT,
    SRRIP,
    DRRIP,
    RANDOM,
    PERFECT,
    LRU_AT_L2
} plain_rule;

typedef struct {
    const char *name;
    plain_rule rule;
    uint32_t number; // split's percentage, P-OPT's epoch, RRIP's most distant prediction or a seed
    bool shared_lru;
} plain_policy;

static const plain_policy policies[] = {
    {.name = "lru", .rule = LRU},
    {.name = "lifo", .rule = LIFO},
    {.name = "ideal", .rule = IDEAL},
    {"split:pcs=0x0", SPLIT, 80, false},
    {"split:pcs=0x0,shared=35%,replace=lru", SPLIT, 35, true},
    {"split:pcs=k@0x0,shared=0%", SPLIT, 0, false},
    {.name = "fifo", .rule = FIFO},
    {.name = "priority:pcs=0x0", .rule = PRIORITY},
    {.name = "bypass:pcs=0x0", .rule = BYPASS},
    {.name = "belady", .rule = BELADY},
    {"p-opt:epoch=50", P_OPT, 50, false},
    {"srrip", SRRIP, 3, false},
    {"srrip:bits=1", SRRIP, 1, false},
    {"drrip:bits=3", DRRIP, 7, false},
    {"random", RANDOM, 1, false},
    {"random:seed=77", RANDOM, 77, false},
    {.name = "perfect", .rule = PERFECT},
    {.name = "dacache", .rule = LRU_AT_L2},
};

typedef struct {
    const plain_policy *policy;
    uint32_t sets, ways;
    bool stores_fetch;
    VECTOR(plain_line) lines; // a set's lines lie in the order of their ways
    int static_excess;        // of misses in DRRIP's leader sets
    uint64_t bimodal_fills, first_access;
    uint64_t own_seed, draws; // of RANDOM: this cache's, and the state of its generator
    uint64_t hits, sector_misses, line_misses, bypasses, fetched, written_back;
} plain_cache;

static uint32_t side_ways(const plain_cache *c, bool shared) {
    if (c->policy->rule != SPLIT)
        return c->policy->rule == IDEAL ? UINT32_MAX : c->ways;
    uint32_t nearest = (c->ways * c->policy->number + 50) / 100;
    uint32_t shared_ways = MIN(MAX(nearest, 1), c->ways - 1);
    return shared ? shared_ways : c->ways - shared_ways;
}

static bool goes_before(const plain_cache *c, const plain_line *a, const plain_line *b) {
    bool older = a->used_at < b->used_at;
    bool newer_fill = a->allocated_at > b->allocated_at;
    switch (c->policy->rule) {
    case LIFO:
        return newer_fill;
    case FIFO:
        return !newer_fill;
    case SPLIT:
        return a->shared && !c->policy->shared_lru ? newer_fill : older;
    case PRIORITY:
        return a->favoured != b->favoured ? b->favoured : older;
    case BELADY:
        return a->next_use > b->next_use;
    case P_OPT:
        return a->epoch != b->epoch ? a->epoch > b->epoch : older;
    case SRRIP:
    case DRRIP:
        return a->prediction > b->prediction;
    default:
        return older;
    }
}

// Of the 32 leaders of each kind, one of each opens every group of at least 4 sets.
static bool inserts_distant(plain_cache *c, uint64_t set) {
    uint64_t place = set % MAX(c->sets / 32, 4);
    if (place == 0)
        c->static_excess = MIN(c->static_excess + 1, 512);
    if (place == 1)
        c->static_excess = MAX(c->static_excess - 1, -511);
    bool bimodal = place == 1 || (place > 1 && c->static_excess > 0);
    return bimodal && ++c->bimodal_fills % 32 != 0;
}

static void age_until_distant(plain_cache *c, const plain_line *victim) {
    uint32_t steps = c->policy->number - victim->prediction;
    for (size_t i = 0; i < c->lines.count; i++)
        if (c->lines.items[i].line % c->sets == victim->line % c->sets)
            c->lines.items[i].prediction += steps;
}

static plain_line *draw_victim(plain_cache *c, uint64_t set) {
    uint64_t way = (uint64_t)((unsigned __int128)seeded_next(&c->draws) * c->ways >> 64);
    plain_line *line = c->lines.items;
    while (line->line % c->sets != set || way--)
        line++;
    return line;
}

static plain_line *allocate_line(plain_cache *c, plain_access a, uint64_t now) {
    bool shared = c->policy->rule == SPLIT && a.site == SHARED_LOAD;
    plain_line *victim = NULL;
    uint32_t rivals = 0;
    for (size_t i = 0; i < c->lines.count; i++) {
        plain_line *rival = &c->lines.items[i];
        if (rival->line % c->sets != a.line % c->sets || rival->shared != shared)
            continue;
        rivals++;
        victim = !victim || goes_before(c, rival, victim) ? rival : victim;
    }
    if (!victim || rivals < side_ways(c, shared)) {
        VECTOR_PUSH(c->lines, (plain_line){0});
        victim = &c->lines.items[c->lines.count - 1];
    } else if (c->policy->rule == SRRIP || c->policy->rule == DRRIP) {
        age_until_distant(c, victim);
    } else if (c->policy->rule == RANDOM) {
        victim = draw_victim(c, a.line % c->sets);
    }
    c->written_back += lane_count(victim->dirty);
    bool distant = c->policy->rule == DRRIP && inserts_distant(c, a.line % c->sets);
    *victim = (plain_line){.line = a.line,
                           .allocated_at = now,
                           .prediction = c->policy->number - !distant,
                           .shared = shared,
                           .favoured = a.site == SHARED_LOAD};
    return victim;
}

static void look_ahead(const plain_cache *c, const access_list *accesses, plain_line *line) {
    line->next_use = line->epoch = UINT64_MAX;
    for (uint64_t i = line->used_at + 1; i < accesses->count && !accesses->items[i].flush; i++) {
        if (accesses->items[i].line == line->line) {
            line->next_use = i;
            line->epoch = (i - c->first_access) / MAX(c->policy->number, 1);
            return;
        }
    }
}

static void plain_use(plain_cache *c, const access_list *accesses, uint64_t now) {
    plain_access a = accesses->items[now];
    plain_line *line = NULL;
    for (size_t i = 0; i < c->lines.count; i++)
        line = c->lines.items[i].line == a.line ? &c->lines.items[i] : line;
    bool line_miss = !line && c->policy->rule != PERFECT;
    if (line)
        line->prediction = 0;
    else
        line = allocate_line(c, a, now);
    uint32_t missing = c->policy->rule == PERFECT ? 0 : lane_count(a.sectors & ~line->valid);
    if (a.site != STORE) {
        c->hits += lane_count(a.sectors) - missing;
        c->line_misses += line_miss;
        c->sector_misses += missing - line_miss;
    }
    c->fetched += a.site != STORE || c->stores_fetch ? missing : 0;
    line->used_at = now;
    line->valid |= a.sectors;
    line->dirty |= a.site == STORE ? a.sectors : 0;
    if (c->policy->rule == BELADY || c->policy->rule == P_OPT)
        look_ahead(c, accesses, line);
}

static void plain_empty(plain_cache *c, uint64_t next_access) {
    c->lines.count = c->bimodal_fills = 0;
    c->static_excess = 0;
    c->first_access = next_access;
    c->draws = c->own_seed;
}

static void plain_replay(plain_cache *c, const access_list *accesses) {
    plain_empty(c, 0);
    for (uint64_t now = 0; now < accesses->count; now++) {
        plain_access a = accesses->items[now];
        if (a.flush) {
            plain_empty(c, now + 1);
        } else if (c->policy->rule == BYPASS && a.site == SHARED_LOAD) {
            c->bypasses += lane_count(a.sectors);
            c->fetched += lane_count(a.sectors);
        } else {
            plain_use(c, accesses, now);
        }
    }
}

typedef struct {
    access_list by_sm[MOST_SMS];
    bool of_l2;
} order;

static void note_launch(void *context, const launch_start *start) {
    order *o = context;
    for (int sm = 0; sm < MOST_SMS && (o->of_l2 ? start->l2_emptied : start->l1_emptied); sm++)
        VECTOR_PUSH(o->by_sm[sm], (plain_access){.flush = true});
}

static void note_request(void *context, const request *q, const l1_outcome *outcomes) {
    (void)outcomes;
    order *o = context;
    for (uint32_t i = 0; i < q->line_count; i++)
        VECTOR_PUSH(o->by_sm[q->warp.sm],
                    (plain_access){q->lines[i].line, q->lines[i].sectors, q->site_number, false});
}

static void check_policy(const trace *t, gpu g, replay_options options, const order *o,
                         plain_cache model) {
    plain_rule rule = model.policy->rule;
    if ((rule == SPLIT && model.ways < 2) || (rule == LRU_AT_L2 && !o->of_l2))
        return;
    // Each slice of L2 has a duel, epochs and draws of its own, and this model has no slices.
    if (rule == DRRIP || rule == P_OPT || rule == RANDOM)
        g.l2.slices = 1;
    uint64_t seeds = model.policy->number;
    for (int sm = 0; sm < MOST_SMS; sm++) {
        model.own_seed = seeded_next(&seeds);
        plain_replay(&model, &o->by_sm[sm]);
    }
    free(model.lines.items);
    *(o->of_l2 ? &options.l2_policy : &options.l1_policy) = model.policy->name;
    counters found = replay_total(t, &g, options);
    if (o->of_l2) {
        assert_int_equal(found.l2_read_hits, model.hits);
    } else {
        assert_int_equal(found.l1_loads.hits + found.l1_loads.pending_hits, model.hits);
        assert_int_equal(found.l1_loads.sector_misses, model.sector_misses);
        assert_int_equal(found.l1_loads.line_misses, model.line_misses);
        assert_int_equal(found.l1_loads.bypasses, model.bypasses);
    }
    assert_int_equal(found.dram_read_sectors, model.fetched);
    assert_int_equal(found.dram_write_sectors, model.written_back);
}

static void check_level(bool of_l2) {
    static const uint32_t way_counts[] = {1, 2, 3, 4, 5, 7, 10, 16, 17, 31, 48, 64, 65, 100, 257};
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        uint32_t ways = way_counts[round % COUNT_OF(way_counts)];
        uint32_t sets = 1 + seeded_below(&seed, 1 + 150 / ways), size = sets * ways * LINE_BYTES;
        gpu g = of_l2 ? flat_gpu("l1.size=0 l2.size=%u l2.ways=%u l2.slices=%u", size, ways,
                                 1 + seeded_below(&seed, 9))
                      : flat_gpu("l1.size=%u l1.ways=%u sms=%u l1.fill_latency=%u", size, ways,
                                 1 + seeded_below(&seed, MOST_SMS), 40 * seeded_below(&seed, 3));
        trace *t = sector_trace(&seed, sites, SITES, 40 + sets * ways, 3 * sets * ways);
        order o = {.of_l2 = of_l2};
        replay_options options = {.cold = round % 4 == 0, .keep_l1 = round % 4 == 1};
        replay_options watching = options;
        watching.on_launch = note_launch;
        watching.on_request = note_request;
        watching.context = &o;
        replay_total(t, &g, watching);
        for (size_t p = 0; p < COUNT_OF(policies); p++)
            check_policy(t, g, options, &o,
                         (plain_cache){&policies[p], sets, ways, .stores_fetch = !of_l2});
        for (int sm = 0; sm < MOST_SMS; sm++)
            free(o.by_sm[sm].items);
        trace_close(t);
    }
}

static void policies_equal_their_models_in_l1(void **state) {
    (void)state;
    check_level(false);
}

static void policies_equal_their_models_in_l2(void **state) {
    (void)state;
    check_level(true);
}

static trace *trace_of_loads(const uint64_t *addresses, size_t count) {
    built_trace b = build_trace();
    build_kernel(&b, "k", &(ws_site){.width = 4}, 1);
    build_launch(&b, &(ws_launch){.grid = {1, 1, 1}, .block = {32, 1, 1}});
    for (size_t i = 0; i < count; i++)
        build_strided(&b, 0, 0, 0, 1, addresses[i], 0);
    return build_finish(&b);
}

static void check_hits(const uint64_t *addresses, size_t count, uint32_t ways, const char *policy,
                       uint64_t least, uint64_t most) {
    trace *t = trace_of_loads(addresses, count);
    gpu g = flat_gpu("l1.size=%u l1.ways=%u", ways * LINE_BYTES, ways);
    assert_in_range(replay_total(t, &g, (replay_options){.l1_policy = policy}).l1_loads.hits, least,
                    most);
    trace_close(t);
}

// In one set of two ways, A0 A1 B0 C0 B1 A0 A1 costs LRU and MIN 7 misses, and LIFO only 5.
static void lifo_keeps_what_lru_and_belady_lose(void **state) {
    (void)state;
    const uint64_t addresses[] = {0, 32, 128, 256, 160, 0, 32};
    const struct {
        const char *policy;
        uint64_t hits;
    } cases[] = {{"lru", 0},   {"belady", 0}, {"lifo", 2},
                 {"ideal", 2}, {"bypass", 0}, {"perfect", 7}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_hits(addresses, COUNT_OF(addresses), 2, cases[i].policy, cases[i].hits,
                   cases[i].hits);
}

// The example of the RRIP paper, in four ways: a1 a2 a2 a1 b1 b2 b3 b4 a1 a2. Under LRU the scan
// evicts a1 and a2, and under 2-bit SRRIP they hit again.
static void srrip_outlasts_a_scan(void **state) {
    (void)state;
    const uint64_t addresses[] = {0, 128, 128, 0, 1024, 1152, 1280, 1408, 0, 128};
    check_hits(addresses, COUNT_OF(addresses), 4, "lru", 2, 2);
    check_hits(addresses, COUNT_OF(addresses), 4, "srrip", 4, 4);
}

// In a cycle of 5 lines through 4 ways, the absent line is 1 to 4 steps away: a miss in every 2.5.
static void random_evicts_evenly(void **state) {
    (void)state;
    static uint64_t addresses[10000];
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        addresses[i] = i % 5 * LINE_BYTES;
    check_hits(addresses, COUNT_OF(addresses), 4, "random", 5900, 6100);
    check_hits(addresses, COUNT_OF(addresses), 4, "random:seed=2", 5900, 6100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(policies_equal_their_models_in_l1),
        cmocka_unit_test(policies_equal_their_models_in_l2),
        cmocka_unit_test(lifo_keeps_what_lru_and_belady_lose),
        cmocka_unit_test(srrip_outlasts_a_scan),
        cmocka_unit_test(random_evicts_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
