// A set of W ways holds at most W tags, and at most W sectors of each position in a line. Each of
// those streams is an ordinary paging problem, which Belady's MIN solves. So a set misses at least
// as often as MIN does on its tags, and as MIN does on all its positions together.
//
// MIN's count needs no future. A hit means that the item was held since its last use, so the most
// hits are the most such intervals that fit into the ways; and taking each as it ends, into the way
// that it fits most tightly, is optimal. An ideal cache says which misses no policy could avoid.
// Stores bring their data for free, and local memory is taken to need no room.
#include "analyzer/counts/bound.h"

#include "analyzer/footprint/memory_budget.h"
#include "policies/policy.h"

typedef VECTOR(uint64_t) numbers;

typedef struct {
    uint32_t row, misses;
} charge;

// A stream's time is the number of its loads.
typedef struct {
    numbers sets;      // a set's sector and tag misses, then each stream's time and its ways
    numbers last_used; // by the ideal cache's slot, then by stream
    VECTOR(charge) charges;
} sm_bound;

enum { SECTOR_MISSES, TAG_MISSES, SET_COUNTS };

typedef struct {
    sm_bound *sms; // NULL unless a pair asks for this bound
    VECTOR(counters) rows;
    bool may_bypass;
    cache_shape shape;
    uint32_t streams; // one for each position, then the tags
} bound;

typedef struct {
    const replay_setup *setup;
    const replay_job *job;
    bound bounds[2]; // without bypass, and with
} calculation;

#define FOR_EACH_BOUND(b, c)                                                                       \
    for (bound * (b) = (c)->bounds; (b) < (c)->bounds + COUNT_OF((c)->bounds); (b)++)              \
        if ((b)->sms)

static size_t set_words(const bound *b) {
    return SET_COUNTS + (size_t)b->streams * (1 + b->shape.ways);
}

// `busy_until` ascends. Without bypass, one way is always taken by the item being loaded.
static bool misses(const bound *b, uint64_t *stream, uint64_t *last_used, bool unavoidable) {
    uint64_t since = *last_used, now = *last_used = ++stream[0], *busy_until = stream + 1;
    if (unavoidable || (!b->may_bypass && since == now - 1))
        return unavoidable;
    uint32_t ways = b->shape.ways - !b->may_bypass, idle = ways;
    while (idle && busy_until[idle - 1] > since)
        idle--;
    if (!idle)
        return true;
    memmove(busy_until + idle - 1, busy_until + idle, (ways - idle) * sizeof *busy_until);
    busy_until[ways - 1] = now - !b->may_bypass;
    return false;
}

// Returns how much the access adds to its set's bound.
static uint32_t access_line(const bound *b, sm_bound *sm, line_access part, const l1_outcome *ideal,
                            bool is_load) {
    VECTOR_COVER(sm->last_used, ((size_t)ideal->slot + 1) * b->streams);
    uint64_t *last_used = sm->last_used.items + (size_t)ideal->slot * b->streams;
    uint64_t *set = sm->sets.items + cache_locate(b->shape, part.line).set * set_words(b);
    uint64_t before = MAX(set[SECTOR_MISSES], set[TAG_MISSES]);
    uint32_t tags = b->streams - 1;
    uint32_t unavoidable = ideal->misses | (uint32_t)ideal->missed << tags;
    FOR_EACH_BIT (s, part.sectors | 1U << tags) {
        uint64_t *stream = set + SET_COUNTS + s * (1 + b->shape.ways);
        if (is_load)
            set[s == tags] += misses(b, stream, &last_used[s], unavoidable >> s & 1);
        else
            last_used[s] = stream[0];
    }
    return (uint32_t)(MAX(set[SECTOR_MISSES], set[TAG_MISSES]) - before);
}

static void on_request(void *context, const request *q, const l1_outcome *outcomes) {
    if (q->site->space != WS_GLOBAL)
        return;
    bool is_load = q->site->kind == WS_LOAD;
    FOR_EACH_BOUND (b, (calculation *)context) {
        sm_bound *sm = &b->sms[q->warp.sm];
        charge c = {q->row, 0};
        for (uint32_t i = 0; i < q->line_count; i++)
            c.misses += outcomes[i].slot == NO_SLOT
                            ? lane_count(outcomes[i].misses)
                            : access_line(b, sm, q->lines[i], &outcomes[i], is_load);
        if (is_load && c.misses)
            VECTOR_PUSH(sm->charges, c);
    }
}

static void on_launch(void *context, const launch_start *start) {
    calculation *c = context;
    FOR_EACH_BOUND (b, c) {
        b->rows.count = 0;
        b->shape = start->l1_shape;
        for (size_t sm = 0; start->l1_emptied && sm < c->setup->gpu->sms; sm++) {
            numbers *sets = &b->sms[sm].sets;
            sets->count = b->sms[sm].last_used.count = 0;
            VECTOR_COVER(*sets, b->shape.sets * set_words(b));
        }
    }
}

static bool on_window(void *context, ws_error *error) {
    calculation *c = context;
    uint64_t bytes = 0;
    FOR_EACH_BOUND (b, c) {
        for (sm_bound *sm = b->sms; sm < b->sms + c->setup->gpu->sms; sm++) {
            for (size_t i = 0; i < sm->charges.count; i++) {
                charge owed = sm->charges.items[i];
                VECTOR_COVER(b->rows, (size_t)owed.row + 1);
                b->rows.items[owed.row].l1_loads.line_misses += owed.misses;
            }
            sm->charges.count = 0;
            bytes += sm->last_used.count * sizeof(uint64_t);
        }
    }
    return within_budget(bytes, c->setup->max_memory) ||
           fail_over_budget(error, "keep each line's last use for bound", c->setup->max_memory);
}

static bound *bound_of(calculation *c, const choice *policy) {
    return &c->bounds[policy->values[BOUND_MAY_BYPASS] != 0];
}

static bool on_outcome(void *context, const launch_outcome *replayed, ws_error *error) {
    calculation *c = context;
    FOR_EACH_BOUND (b, c) {
        for (size_t i = 0; i < replayed->row_count; i++) {
            uint32_t row = replayed->rows[i];
            VECTOR_COVER(b->rows, (size_t)row + 1);
            counters *mine = &b->rows.items[row];
            const counters *ideal = &replayed->pairs[0].rows[row];
            memcpy(mine->traffic, ideal->traffic, sizeof mine->traffic);
            memcpy(mine->smem_wavefronts, ideal->smem_wavefronts, sizeof mine->smem_wavefronts);
        }
    }
    pair_outcome *pairs = NEW(pair_outcome, c->job->pair_count);
    for (size_t p = 0, next = 1; p < c->job->pair_count; p++) {
        const choice *l1 = c->job->pairs[p].l1;
        pairs[p] = is_bound(l1) ? (pair_outcome){.rows = bound_of(c, l1)->rows.items}
                                : replayed->pairs[next++];
    }
    launch_outcome outcome = *replayed;
    outcome.pairs = pairs;
    bool ok = c->job->on_outcome(c->job->context, &outcome, error);
    free(pairs);
    return ok;
}

static void free_bound(bound *b, size_t sms) {
    for (sm_bound *sm = b->sms; sm < b->sms + sms; sm++) {
        free(sm->sets.items);
        free(sm->last_used.items);
        free(sm->charges.items);
    }
    free(b->sms);
    free(b->rows.items);
}

static void note_meaning(const replay_setup *setup, const replay_job *job) {
    results_note(job->notes, "bound is a calculation: it gives L1's load misses, and nothing else. "
                             "The best possible policy lies between it and the best one replayed.");
    if (strcasecmp(setup->gpu->l1.cache.policy.text, "hopper") == 0)
        results_note(job->notes, "bound is for sets of l1.ways, so it does not bound hopper, which "
                                 "has sets of its own.");
    if (setup->keep_l1 || (job->rows != ROWS_ONE && job->rows != ROWS_BY_SM))
        results_note(job->notes, "Only the sum of bound's rows is a bound: a policy may do better "
                                 "in one row at the cost of others.");
}

bool replay_with_bounds(const replay_setup *setup, const replay_job *job, ws_error *error) {
    const gpu *g = setup->gpu;
    calculation c = {.setup = setup, .job = job};
    choice ideal = {0};
    VECTOR(policy_pair) pairs = {0};
    VECTOR_PUSH(pairs, (policy_pair){&ideal, .l1_only = true});
    for (const policy_pair *pair = job->pairs; pair < job->pairs + job->pair_count; pair++) {
        bound *b = is_bound(pair->l1) ? bound_of(&c, pair->l1) : NULL;
        if (!b)
            VECTOR_PUSH(pairs, *pair);
        else if (!b->sms)
            *b = (bound){NEW(sm_bound, g->sms), .may_bypass = b != c.bounds,
                         .streams = (uint32_t)(g->l1.cache.line / g->l1.cache.sector + 1)};
    }
    bool any = pairs.count <= job->pair_count;
    if (any && job->notes)
        note_meaning(setup, job);
    replay_job watched = *job;
    watched.pairs = pairs.items;
    watched.pair_count = pairs.count;
    watched.observer = (replay_observer){on_launch, on_request, .on_window = on_window};
    watched.on_outcome = on_outcome;
    watched.context = &c;
    bool ok = policy_parse("ideal", &ideal, error) && replay(setup, any ? &watched : job, error);
    FOR_EACH_BOUND (b, &c)
        free_bound(b, g->sms);
    choice_free(&ideal);
    free(pairs.items);
    return ok;
}
