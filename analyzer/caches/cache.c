#include "analyzer/caches/cache.h"

enum { WIDEST_NARROW_SET = 64 };

bool policy_is_lru(const ws_policy *p) {
    return !p->flags && !p->skips && !p->rank_on_hit && !p->allowed_ways && !p->victim &&
           !p->rank_on_fill;
}

static cache_form form_of(const ws_policy *policy, uint32_t ways) {
    if (policy->flags & WS_POOLED)
        return FORM_POOL;
    if (policy->flags & WS_NEVER_EVICTS)
        return FORM_GROWING;
    if (ways != MATCH_WIDTH)
        return FORM_ANY_WAYS;
    return policy_is_lru(policy) ? FORM_LRU : FORM_HOOKED;
}

cache cache_of(const ws_policy *policy, const double *values, uint32_t number) {
    return (cache){.policy = policy, .values = values, .number = number};
}

// One block, aligned so that a set spans as few of the CPU's lines as it can.
static void make_room(cache *c, size_t slots) {
    if (slots <= c->capacity)
        return;
    size_t ranked = c->form == FORM_POOL ? 0 : slots;
    size_t bytes = slots * (sizeof *c->lines + sizeof *c->written) +
                   ranked * (sizeof *c->ranks + sizeof *c->prints);
    free(c->memory);
    c->memory = reallocate(NULL, bytes + 2 * CPU_LINE_BYTES, 1);
    c->capacity = slots;
    c->lines = (cache_line *)((char *)c->memory + -(uintptr_t)c->memory % CPU_LINE_BYTES);
    c->ranks = (uint64_t *)(c->lines + slots);
    c->written = (uint32_t *)(c->ranks + ranked);
    c->prints = (uint16_t *)(c->written + slots);
}

static void empty_sets(cache *c) {
    bool wide = c->shape.ways > WIDEST_NARROW_SET;
    size_t slots = (size_t)c->shape.sets * c->shape.ways;
    make_room(c, slots);
    memset(c->ranks, 0, slots * sizeof *c->ranks);
    memset(c->prints, 0, (slots + MATCH_WIDTH) * sizeof *c->prints);
    wide_free(c->wide);
    c->wide = wide ? wide_new(c->shape.sets, c->shape.ways) : NULL;
}

static void empty_pool(cache *c) {
    make_room(c, POOL_MOST_LINES);
    c->pool = c->pool ? c->pool : NEW(line_pool, 1);
    *c->pool = pool_of(c->shape.sets * c->shape.ways);
}

void cache_reset(cache *c, cache_shape shape) {
    if (c->tick == c->emptied_at && memcmp(&shape, &c->shape, sizeof shape) == 0)
        return;
    const ws_policy *policy = c->policy;
    c->shape = shape;
    c->form = form_of(policy, shape.ways);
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

cache_entry cache_grow(cache *c, uint64_t line, bool may_allocate) {
    uint32_t count = wide_count(c->wide);
    uint32_t slot =
        may_allocate ? wide_find_or_add(c->wide, line, count) : wide_find(c->wide, line);
    if (slot == c->capacity) {
        c->lines = vector_grow(c->lines, &c->capacity, MAX(slot + 1, 64), sizeof *c->lines);
        c->written = reallocate(c->written, c->capacity, sizeof *c->written);
    }
    return (cache_entry){slot, NO_SLOT, slot >= count};
}

void cache_warm(const cache *c, uint64_t accesses) {
    enum { SLOTS_PER_ACCESS = 24 };
    if (!c->memory || accesses * SLOTS_PER_ACCESS < c->capacity)
        return;
    read_through(c->lines, c->written);
    if (c->pool)
        read_through(c->pool, c->pool + 1);
    else
        read_through(c->prints, c->prints + c->capacity);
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
    free(c->pool);
    free(c->state);
    wide_free(c->wide);
}
