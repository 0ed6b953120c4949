// A sectored, set-associative tag store, for either level. It finds lines, and carries out its
// policy's decisions; what a load or a store does to a line's sectors is up to the level.
//
// Sets of up to 64 ways are searched through 16-bit prints of their tags, 16 at a time. Wider
// ones, and caches that never evict, use cache_wide.h. A WS_POOLED policy uses cache_pool.h.
#pragma once

#include "analyzer/cache_pool.h"
#include "analyzer/cache_wide.h"
#include "analyzer/coalesce.h"
#include "base/simd.h"

#define NO_SLOT UINT32_MAX

typedef enum { INDEX_MODULO, INDEX_HASH } set_index;

typedef struct {
    uint32_t sets, ways;
    set_index index;
} cache_shape;

typedef struct {
    uint64_t tag;   // the whole line number
    uint32_t ready; // when the pending sectors arrive: the low half of a time
    uint8_t valid;  // sectors that can be read, or that are on their way
    uint8_t pending;
    uint8_t dirty; // sectors written, perhaps only in part
    uint8_t flags; // for the level's own use
} cache_line;

// Line `slot` is way slot % ways of set slot / ways.
typedef struct {
    uint16_t *prints; // 0 in an empty way
    uint64_t *ranks;
    cache_line *lines;
    uint32_t *written; // the granules of a line's dirty sectors
    uint64_t tick;
    cache_shape shape;
    const ws_policy *policy;
    const double *values;
    void *state;
    wide_index *wide;
    line_pool *pool; // if so, a slot is a line of the pool, and has no set or rank
    uint32_t number;
    void *memory;    // of the four arrays; NULL in a cache that grows
    size_t capacity; // slots
    bool used;       // since it was last emptied
} cache;

// An empty cache of no size: cache_reset gives it one. `values` must outlive it.
cache cache_of(const ws_policy *policy, const double *values, uint32_t number);
// Empties the cache, and gives it this shape.
void cache_reset(cache *c, cache_shape shape);
void cache_free(cache *c);
// The memory of a cache that never evicts; 0 for any other.
uint64_t cache_growing_bytes(const cache *c);
// Whether the `plain` form of the functions below may be used: LRU in narrow sets, or a pool.
bool cache_is_plain(const ws_policy *policy, uint32_t ways);

typedef struct {
    uint32_t set;
    uint16_t print;
} cache_place;

// Multiplying by the golden ratio spreads any run or stride of lines almost evenly, as the hashes
// of real caches do; a random hash would fill some sets long before the cache was full.
ALWAYS_INLINE cache_place cache_locate(cache_shape shape, uint64_t line) {
    uint64_t hash = line * GOLDEN_RATIO;
    uint64_t set = shape.index == INDEX_HASH ? (hash >> 32) * shape.sets >> 32 : line % shape.sets;
    return (cache_place){(uint32_t)set, (uint16_t)(hash >> 24 | 1)};
}

ALWAYS_INLINE void cache_prefetch(const cache *c, uint32_t set) {
    size_t first = (size_t)set * c->shape.ways;
    __builtin_prefetch(c->prints + first);
    __builtin_prefetch(c->ranks + first);
    __builtin_prefetch(c->ranks + first + 8);
}

ALWAYS_INLINE uint32_t cache_find(const cache *c, cache_place place, uint64_t line, bool plain) {
    if (!plain && c->wide)
        return wide_find(c->wide, line);
    // This may run on into the next set, where the tag cannot match.
    uint32_t first = place.set * c->shape.ways, end = first + c->shape.ways;
    do {
        FOR_EACH_BIT (way, simd_match(c->prints + first, place.print))
            if (LIKELY(c->lines[first + way].tag == line))
                return first + (uint32_t)way;
    } while (UNLIKELY((first += MATCH_WIDTH) < end));
    return NO_SLOT;
}

typedef uint64_t rank_hook(void *state, const ws_access *access, const uint64_t *ranks,
                           uint32_t way);

ALWAYS_INLINE void cache_rank(cache *c, uint32_t set, uint32_t slot, rank_hook *hook,
                              const ws_access *access, bool plain) {
    uint32_t first = set * c->shape.ways;
    uint64_t rank =
        !plain && hook ? hook(c->state, access, c->ranks + first, slot - first) : c->tick;
    c->ranks[slot] = plain ? rank : MAX(rank, 1);
    if (!plain && c->wide)
        wide_reorder(c->wide, set, c->ranks + first, slot - first);
}

// Adds a line to a cache that never evicts.
uint32_t cache_grow(cache *c, uint64_t line);

// Returns the slot for a missing line, or NO_SLOT if the policy declines.
ALWAYS_INLINE uint32_t cache_choose(cache *c, uint32_t set, const ws_access *access, bool plain) {
    const ws_policy *policy = c->policy;
    const uint64_t *ranks = c->ranks + set * c->shape.ways;
    ws_ways ways = !plain && policy->allowed_ways ? policy->allowed_ways(c->state, access)
                                                  : (ws_ways){0, c->shape.ways};
    if (!plain && UNLIKELY(ways.first >= ways.end || ways.end > c->shape.ways))
        return NO_SLOT;
    uint32_t way = 0;
    if (!plain && c->wide)
        way = wide_lowest(c->wide, set, ranks, ways);
    else if (LIKELY(ways.end - ways.first == MATCH_WIDTH)) // so that the usual search is unrolled
        way = ways.first + simd_lowest(ranks + ways.first, MATCH_WIDTH);
    else
        way = ways.first + simd_lowest(ranks + ways.first, ways.end - ways.first);
    if (!plain && policy->victim && ranks[way] &&
        (way = policy->victim(c->state, access, ranks, way)) >= c->shape.ways)
        return NO_SLOT;
    return set * c->shape.ways + way;
}

// What cache_use did about a line that was missing.
typedef struct {
    bool missed, evicted;
    cache_line victim; // all zeros if nothing was evicted
    uint32_t victim_written;
} cache_change;

ALWAYS_INLINE void cache_replace(cache *c, uint32_t slot, uint64_t line, cache_change *change) {
    if (change->evicted) {
        change->victim = c->lines[slot];
        change->victim_written = change->victim.dirty ? c->written[slot] : 0;
    }
    c->lines[slot] = (cache_line){.tag = line};
}

// Finds the line and tells the policy, or with `may_allocate` makes room for it. Returns its slot,
// or NO_SLOT. The caller has advanced `c->tick`; `access` is not read if `plain`.
ALWAYS_INLINE uint32_t cache_use(cache *c, cache_place place, uint64_t line,
                                 const ws_access *access, bool may_allocate, cache_change *change,
                                 bool plain) {
    uint32_t slot = cache_find(c, place, line, plain);
    bool grows = !plain && c->policy->flags & WS_NEVER_EVICTS;
    *change = (cache_change){.missed = slot == NO_SLOT};
    if (slot != NO_SLOT) {
        if (!grows)
            cache_rank(c, place.set, slot, plain ? NULL : c->policy->rank_on_hit, access, plain);
        return slot;
    }
    if (!may_allocate)
        return NO_SLOT;
    c->used = true;
    if (grows)
        return cache_grow(c, line);
    slot = cache_choose(c, place.set, access, plain);
    if (!plain && slot == NO_SLOT)
        return NO_SLOT;
    change->evicted = c->ranks[slot] != 0;
    cache_replace(c, slot, line, change);
    if (!plain && c->wide)
        wide_replace(c->wide, change->evicted ? &change->victim.tag : NULL, line, slot);
    c->prints[slot] = place.print;
    cache_rank(c, place.set, slot, plain ? NULL : c->policy->rank_on_fill, access, plain);
    return slot;
}

// Whether a time, known by its low half, is yet to come. No wait is as long as this.
ALWAYS_INLINE bool is_ahead(uint32_t time, uint64_t now) {
    enum { LONGEST_WAIT = 1 << 20 };
    return time - (uint32_t)now - 1 < LONGEST_WAIT;
}

// The sectors that are still on their way at `now`.
ALWAYS_INLINE uint32_t line_pending(const cache_line *line, uint64_t now) {
    return is_ahead(line->ready, now) ? line->pending : 0;
}

ALWAYS_INLINE void line_expect(cache_line *line, uint32_t sectors, uint64_t now, uint64_t arrival) {
    line->pending = arrival > now ? (uint8_t)(line_pending(line, now) | sectors) : 0;
    line->valid |= (uint8_t)sectors;
    line->ready = (uint32_t)arrival;
}

// Notes the granules that a store wrote. A sector can be read once all of its granules have been.
ALWAYS_INLINE void cache_write(cache *c, uint32_t slot, line_layout layout, uint32_t sectors,
                               uint32_t granules) {
    cache_line *line = &c->lines[slot];
    c->written[slot] = granules |= line->dirty ? c->written[slot] : 0;
    line->dirty |= (uint8_t)sectors;
    line->valid |=
        (uint8_t)(granules == UINT32_MAX ? line->dirty : whole_sectors(layout, granules));
}

// ---- With a pool ----

ALWAYS_INLINE uint64_t cache_find_pooled(const cache *c, const pool_set *set, uint64_t line) {
    FOR_EACH_BIT (way, pool_matches(set, pool_print(line)))
        if (LIKELY(c->lines[pool_slot(set, way)].tag == line))
            return way;
    return NO_WAY;
}

ALWAYS_INLINE uint32_t cache_evict_pooled(const cache *c, pool_set *set, uint64_t now) {
    uint64_t last = pool_end(set) - ENTRY_BITS;
    for (uint64_t way = last; way <= last; way -= ENTRY_BITS)
        if (!line_pending(&c->lines[pool_slot(set, way)], now))
            return pool_remove(set, way);
    return pool_remove(set, last);
}

// Frees a way of `set` if it has none, and returns a slot: a fresh one, or a victim's.
ALWAYS_INLINE uint32_t cache_take_pooled(cache *c, pool_set *set, uint64_t now, bool *evicted) {
    uint64_t end = pool_end(set);
    *evicted = end == NO_WAY || c->pool->taken == c->pool->lines;
    if (!*evicted)
        return c->pool->taken++;
    bool own = end == NO_WAY || (end && set->entries >> (end - ENTRY_BITS) & ENTRY_GOES_FIRST);
    return cache_evict_pooled(c, own ? set : pool_advance(c->pool), now);
}

typedef struct {
    uint64_t line, now;
    uint32_t needed; // sectors without which finding the tag is no hit
    bool may_allocate;
    bool goes_first; // the line is left as its set's next victim
} pool_access;

// As cache_use.
ALWAYS_INLINE uint32_t cache_use_pooled(cache *c, pool_access a, cache_change *change) {
    pool_set *set = pool_set_of(c->pool, a.line);
    uint64_t way = cache_find_pooled(c, set, a.line), print = pool_print(a.line);
    *change = (cache_change){.missed = way == NO_WAY};
    uint32_t slot = NO_SLOT;
    if (way != NO_WAY) {
        slot = pool_slot(set, way);
        if (UNLIKELY(a.goes_first))
            pool_insert(set, print, pool_remove(set, way), true);
        else if (!(a.needed & ~(uint32_t)c->lines[slot].valid))
            pool_protect(set, way, print);
    } else if (a.may_allocate) {
        c->used = true;
        slot = cache_take_pooled(c, set, a.now, &change->evicted);
        pool_insert(set, print, slot, a.goes_first);
        cache_replace(c, slot, a.line, change);
    }
    return slot;
}
