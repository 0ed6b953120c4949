#include "analyzer/caches/cache.h"

enum { WIDEST_NARROW_SET = 64 };
// With more of either, short ranks would spend too long being renumbered.
enum { MOST_LRU_SETS = 2048, MOST_SHORT_CREDIT = 1 << 14 };

bool policy_is_lru(const ws_policy *p) {
    return !p->flags && !p->skips && !p->rank_on_hit && !p->allowed_ways && !p->victim &&
           !p->rank_on_fill;
}

static cache_form form_of(const cache *c) {
    const ws_policy *policy = c->policy;
    if (policy->flags & WS_POOLED)
        return FORM_POOL;
    if (policy->flags & WS_NEVER_EVICTS)
        return FORM_GROWING;
    if (c->shape.ways != MATCH_WIDTH)
        return FORM_ANY_WAYS;
    bool is_small = c->shape.sets <= MOST_LRU_SETS && c->most_credit <= MOST_SHORT_CREDIT;
    return policy_is_lru(policy) && is_small ? FORM_LRU : FORM_HOOKED;
}

cache cache_of(const ws_policy *policy, const double *values, uint32_t number) {
    return (cache){.policy = policy, .values = values, .number = number};
}

// One block, aligned so that a set spans as few of the CPU's lines as it can. All that a look-up
// reads comes before `written`.
static void make_room(cache *c, size_t slots) {
    bool is_pool = c->form == FORM_POOL;
    size_t lru_sets = c->form == FORM_LRU ? c->shape.sets : 0;
    size_t ranked = is_pool || lru_sets ? 0 : slots, prints = ranked + ranked % 2 + MATCH_WIDTH;
    size_t line_bytes = is_pool ? sizeof *c->pool : slots * sizeof *c->lines;
    size_t bytes = line_bytes + lru_sets * sizeof(lru_set) + ranked * sizeof *c->ranks +
                   prints * sizeof *c->prints + slots * sizeof *c->written + CPU_LINE_BYTES;
    if (bytes > c->memory_bytes) {
        free(c->memory);
        c->memory = reallocate(NULL, c->memory_bytes = bytes, 1);
    }
    c->capacity = slots;
    c->lines = (cache_line *)((char *)c->memory + -(uintptr_t)c->memory % CPU_LINE_BYTES);
    c->lru_sets = (lru_set *)((char *)c->lines + line_bytes);
    c->ranks = (uint64_t *)(c->lru_sets + lru_sets);
    c->prints = (uint16_t *)(c->ranks + ranked);
    c->written = (uint32_t *)(c->prints + prints);
}

static void start_counting(cache *c) {
    c->rank_origin = c->tick - MATCH_WIDTH;
    c->renumber_at = c->rank_origin + SHORT_HEAD_START - 1 - c->most_credit;
}

// Of ranks that the ticks have passed only the order matters, so they become 1 to 16.
void cache_renumber(cache *c) {
    uint16_t now = (uint16_t)(c->tick - c->rank_origin);
    for (lru_set *set = c->lru_sets; set < c->lru_sets + c->shape.sets; set++) {
        int16_t ticks[MATCH_WIDTH], places[MATCH_WIDTH];
        for (int way = 0; way < MATCH_WIDTH; way++) {
            ticks[way] = (int16_t)(set->ranks[way] % SHORT_HEAD_START);
            places[way] = 0;
        }
#pragma GCC unroll 16
        for (int other = 0; other < MATCH_WIDTH; other++)
#pragma omp simd
            for (int way = 0; way < MATCH_WIDTH; way++)
                places[way] = (int16_t)(places[way] + (ticks[other] < ticks[way]));
#pragma omp simd
        for (int way = 0; way < MATCH_WIDTH; way++) {
            int16_t ahead = (int16_t)(ticks[way] - now),
                    place = (int16_t)(places[way] + (ticks[way] != 0));
            set->ranks[way] = (uint16_t)((set->ranks[way] & SHORT_HEAD_START) +
                                         (ahead > 0 ? ahead + MATCH_WIDTH : place));
        }
    }
    start_counting(c);
}

static void empty_sets(cache *c) {
    bool wide = c->shape.ways > WIDEST_NARROW_SET;
    size_t slots = (size_t)c->shape.sets * c->shape.ways;
    make_room(c, slots);
    if (c->form == FORM_LRU) {
        memset(c->lru_sets, 0, c->shape.sets * sizeof(lru_set));
        start_counting(c);
    } else {
        memset(c->ranks, 0, slots * sizeof *c->ranks);
        memset(c->prints, 0, (slots + MATCH_WIDTH) * sizeof *c->prints);
    }
    wide_free(c->wide);
    c->wide = wide ? wide_new(c->shape.sets, c->shape.ways) : NULL;
}

static void empty_pool(cache *c) {
    make_room(c, POOL_MOST_LINES);
    pool_empty(c->pool, c->shape.sets * c->shape.ways);
}

void cache_reset(cache *c, cache_shape shape) {
    if (c->tick == c->emptied_at && memcmp(&shape, &c->shape, sizeof shape) == 0)
        return;
    const ws_policy *policy = c->policy;
    c->shape = shape;
    c->form = form_of(c);
    c->emptied_at = c->tick;
    if (c->form == FORM_POOL)
        empty_pool(c);
    else if (c->form != FORM_GROWING)
        empty_sets(c);
    else if (c->wide)
        wide_clear(c->wide);
    else
        c->wide = wide_new(0, 0);
    free(c->state);
    size_t set_bytes = policy->state_bytes_per_set + shape.ways * policy->state_bytes_per_line;
    c->state = allocate(policy->state_bytes + shape.sets * set_bytes, 1);
    if (policy->start)
        policy->start(c->state, &(ws_cache){shape.sets, shape.ways, c->number, c->values});
}

// Without a branch for each way, which could not be predicted.
static void rank_first_ways(lru_set *set, int16_t count, uint16_t rank) {
#pragma omp simd
    for (int way = 0; way < MATCH_WIDTH; way++)
        set->ranks[way] = (int16_t)way < count ? rank : 0;
}

void cache_hold_ways(cache *c, const uint32_t *counts, uint64_t credit) {
    c->tick++;
    for (uint32_t set = 0; set < c->shape.sets; set++) {
        uint32_t count = MIN(counts[set], c->shape.ways);
        if (c->form == FORM_LRU)
            rank_first_ways(&c->lru_sets[set], (int16_t)count, cache_short_rank(c, credit));
        else
            for (uint32_t way = 0; way < count; way++)
                cache_rank(c, (line_use){.place.set = set, .credit = credit}, way, true, c->form);
    }
}

cache_entry cache_grow(cache *c, uint64_t line, bool may_allocate) {
    uint32_t count = wide_count(c->wide);
    uint32_t slot =
        may_allocate ? wide_find_or_add(c->wide, line, count) : wide_find(c->wide, line);
    if (slot == c->capacity) {
        c->lines = vector_grow(c->lines, &c->capacity, MAX(slot + 1, 64), sizeof *c->lines);
        c->written = reallocate(c->written, c->capacity, sizeof *c->written);
    }
    return (cache_entry){slot == NO_SLOT ? NULL : &c->lines[slot], .missed = slot >= count};
}

void cache_prefetch_grown(const cache *c, const line_access *lines, const line_access *end) {
    for (const line_access *part = lines; part < end; part++)
        wide_prefetch(c->wide, part->line);
}

memory_span cache_tags(const cache *c) {
    return c->memory ? span_between(c->lines, c->written) : (memory_span){0};
}

void cache_warm(const cache *c, uint64_t accesses) {
    enum { SLOTS_PER_ACCESS = 100 };
    if (accesses * SLOTS_PER_ACCESS >= c->capacity)
        read_through(cache_tags(c));
}

uint64_t cache_growing_bytes(const cache *c) {
    if (c->memory || !c->wide)
        return 0;
    return c->capacity * (sizeof *c->lines + sizeof *c->written) + wide_map_bytes(c->wide);
}

void cache_free(cache *c) {
    if (!c->memory) {
        free(c->lines);
        free(c->written);
    }
    free(c->memory);
    free(c->state);
    wide_free(c->wide);
}
