#include "analyzer/cache.h"

enum { WIDEST_NARROW_SET = 64, CPU_LINE_BYTES = 64 };

bool cache_is_plain(const ws_policy *p, uint32_t ways) {
    if (p->flags & WS_POOLED)
        return true;
    return ways <= WIDEST_NARROW_SET && !p->flags && !p->skips && !p->rank_on_hit &&
           !p->allowed_ways && !p->victim && !p->rank_on_fill;
}

cache cache_of(const ws_policy *policy, const double *values, uint32_t number) {
    return (cache){.policy = policy, .values = values, .number = number};
}

enum { SLOT_BYTES = sizeof(uint64_t) + sizeof(cache_line) + sizeof(uint32_t) + sizeof(uint16_t) };

// One block, aligned so that a set's ranks and prints span as few of the CPU's lines as they can.
static void make_room(cache *c, size_t slots) {
    if (slots <= c->capacity)
        return;
    free(c->memory);
    c->memory = reallocate(NULL, slots * SLOT_BYTES + 2 * CPU_LINE_BYTES, 1);
    c->capacity = slots;
    c->ranks = (uint64_t *)((char *)c->memory + -(uintptr_t)c->memory % CPU_LINE_BYTES);
    c->lines = (cache_line *)(c->ranks + slots);
    c->written = (uint32_t *)(c->lines + slots);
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
    *c->pool = (line_pool){.lines = c->shape.sets * c->shape.ways};
}

void cache_reset(cache *c, cache_shape shape) {
    if (!c->used && memcmp(&shape, &c->shape, sizeof shape) == 0)
        return;
    const ws_policy *policy = c->policy;
    c->shape = shape;
    c->used = false;
    if (policy->flags & WS_POOLED)
        empty_pool(c);
    else if (!(policy->flags & WS_NEVER_EVICTS))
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

uint32_t cache_grow(cache *c, uint64_t line) {
    uint32_t slot = wide_count(c->wide);
    if (slot == c->capacity) {
        c->lines = vector_grow(c->lines, &c->capacity, MAX(slot + 1, 64), sizeof *c->lines);
        c->written = reallocate(c->written, c->capacity, sizeof *c->written);
    }
    wide_replace(c->wide, NULL, line, slot);
    c->lines[slot] = (cache_line){.tag = line};
    return slot;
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
