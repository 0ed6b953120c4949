// Each policy equals a slow, plain model of its rule, at either level and over many geometries.
#include "tests/support/replayed.h"
#include "tests/support/seeded.h"

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, MOST_SMS = 3, ROUNDS = 150 };
enum { SHARED_LOAD, OTHER_LOAD, STORE, SITES };

typedef struct {
    uint64_t line;
    uint32_t sectors, site;
    bool flush; // the cache is emptied here, and this is no access
} plain_access;

typedef VECTOR(plain_access) access_list;

typedef struct {
    uint64_t line, allocated_at, used_at;
    uint32_t valid, dirty;
    bool shared;
} plain_line;

typedef struct {
    const char *name;
    enum { LRU, LIFO, IDEAL, SPLIT } rule;
    uint32_t shared_percent;
    bool shared_lru;
} plain_policy;

static const plain_policy policies[] = {
    {.name = "lru", .rule = LRU},
    {.name = "lifo", .rule = LIFO},
    {.name = "ideal", .rule = IDEAL},
    {"split:pcs=0x0", SPLIT, 80, false},
    {"split:pcs=0x0,shared=35%,replace=lru", SPLIT, 35, true},
    {"split:pcs=k@0x0,shared=0%", SPLIT, 0, false},
};

typedef struct {
    const plain_policy *policy;
    uint32_t sets, ways;
    bool stores_fetch;
    VECTOR(plain_line) lines;
    uint64_t hits, sector_misses, line_misses, fetched, written_back;
} plain_cache;

static uint32_t side_ways(const plain_cache *c, bool shared) {
    if (c->policy->rule != SPLIT)
        return c->policy->rule == IDEAL ? UINT32_MAX : c->ways;
    uint32_t nearest = (c->ways * c->policy->shared_percent + 50) / 100;
    uint32_t shared_ways = MIN(MAX(nearest, 1), c->ways - 1);
    return shared ? shared_ways : c->ways - shared_ways;
}

static bool goes_before(const plain_cache *c, const plain_line *a, const plain_line *b) {
    bool lifo = c->policy->rule == LIFO || (a->shared && !c->policy->shared_lru);
    return lifo ? a->allocated_at > b->allocated_at : a->used_at < b->used_at;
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
    }
    c->written_back += lane_count(victim->dirty);
    *victim = (plain_line){.line = a.line, .allocated_at = now, .shared = shared};
    return victim;
}

static void plain_replay(plain_cache *c, const access_list *accesses) {
    for (uint64_t now = 0; now < accesses->count; now++) {
        plain_access a = accesses->items[now];
        if (a.flush) {
            c->lines.count = 0;
            continue;
        }
        plain_line *line = NULL;
        for (size_t i = 0; i < c->lines.count; i++)
            line = c->lines.items[i].line == a.line ? &c->lines.items[i] : line;
        bool line_miss = !line;
        line = line ? line : allocate_line(c, a, now);
        uint32_t missing = lane_count(a.sectors & ~line->valid);
        if (a.site != STORE) {
            c->hits += lane_count(a.sectors) - missing;
            c->line_misses += line_miss;
            c->sector_misses += missing - line_miss;
        }
        c->fetched += a.site != STORE || c->stores_fetch ? missing : 0;
        line->used_at = now;
        line->valid |= a.sectors;
        line->dirty |= a.site == STORE ? a.sectors : 0;
    }
}

// Lanes are whole sectors, drawn from about twice as many lines as the cache holds.
static trace *random_trace(uint64_t *seed, uint32_t lines) {
    built_trace b = build_trace();
    const ws_site sites[SITES] = {{0x00, WS_LOAD, .width = SECTOR_BYTES},
                                  {0x10, WS_LOAD, .width = SECTOR_BYTES},
                                  {0x20, WS_STORE, .width = SECTOR_BYTES}};
    build_kernel(&b, "k", sites, SITES);
    for (int launch = 0; launch < 2; launch++) {
        build_launch(&b, &(ws_launch){.grid = {5, 1, 1}, .block = {64, 1, 1}});
        for (uint32_t i = 0; i < 40 + lines; i++) {
            ws_record r = {.site = seeded_below(seed, SITES), .mask = 1 + seeded_below(seed, 255)};
            for (int lane = 0; lane < 8; lane++)
                r.address[lane] =
                    seeded_below(seed, 1 + seeded_below(seed, 12 * lines)) * SECTOR_BYTES;
            ws_warp warp = {seeded_below(seed, 5), seeded_below(seed, 2), WS_UNKNOWN_SM};
            ws_stream_write(b.stream, &warp, &r);
        }
    }
    return build_finish(&b);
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
                    (plain_access){q->lines[i].line, q->lines[i].sectors, q->record->site, false});
}

static void check_policy(const trace *t, const gpu *g, replay_options options, const order *o,
                         plain_cache model) {
    if (model.policy->rule == SPLIT && model.ways < 2)
        return;
    for (int sm = 0; sm < MOST_SMS; sm++) {
        model.lines.count = 0;
        plain_replay(&model, &o->by_sm[sm]);
    }
    free(model.lines.items);
    *(o->of_l2 ? &options.l2_policy : &options.l1_policy) = model.policy->name;
    counters found = replay_total(t, g, options);
    if (o->of_l2) {
        assert_int_equal(found.l2_read_hits, model.hits);
    } else {
        assert_int_equal(found.l1_loads.hits + found.l1_loads.pending_hits, model.hits);
        assert_int_equal(found.l1_loads.sector_misses, model.sector_misses);
        assert_int_equal(found.l1_loads.line_misses, model.line_misses);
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
        trace *t = random_trace(&seed, sets * ways);
        order o = {.of_l2 = of_l2};
        replay_options options = {.cold = round % 4 == 0, .keep_l1 = round % 4 == 1};
        replay_options watching = options;
        watching.on_launch = note_launch;
        watching.on_request = note_request;
        watching.context = &o;
        replay_total(t, &g, watching);
        for (size_t p = 0; p < COUNT_OF(policies); p++)
            check_policy(t, &g, options, &o,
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

// In one set of two ways, A0 A1 B0 C0 B1 A0 A1 costs LRU 7 misses, LIFO 5 and an ideal cache 5.
static void lifo_keeps_what_lru_loses(void **state) {
    (void)state;
    built_trace b = build_trace();
    build_kernel(&b, "k", &(ws_site){.width = 4}, 1);
    build_launch(&b, &(ws_launch){.grid = {1, 1, 1}, .block = {32, 1, 1}});
    const uint64_t addresses[] = {0, 32, 128, 256, 160, 0, 32};
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        build_strided(&b, 0, 0, 0, 1, addresses[i], 0);
    trace *t = build_finish(&b);
    gpu g = flat_gpu("l1.size=256 l1.ways=2");
    assert_int_equal(replay_total(t, &g, (replay_options){.l1_policy = "lru"}).l1_loads.hits, 0);
    assert_int_equal(replay_total(t, &g, (replay_options){.l1_policy = "lifo"}).l1_loads.hits, 2);
    assert_int_equal(replay_total(t, &g, (replay_options){.l1_policy = "ideal"}).l1_loads.hits, 2);
    trace_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(policies_equal_their_models_in_l1),
        cmocka_unit_test(policies_equal_their_models_in_l2),
        cmocka_unit_test(lifo_keeps_what_lru_loses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
