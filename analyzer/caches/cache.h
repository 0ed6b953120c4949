// A sectored, set-associative tag store, for either level. It finds lines, and carries out its
// policy's decisions; what a load or a store does to a line's sectors is up to the level.
//
// Sets of up to 64 ways are searched through 16-bit prints of their tags, 16 at a time. Wider
// ones, and caches that never evict, use cache_wide.h. A WS_POOLED policy uses cache_pool.h.
#pragma once

#include "analyzer/caches/cache_pool.h"
#include "analyzer/caches/cache_wide.h"
#include "analyzer/gpu/gpu.h"
#include "analyzer/lanes/coalesce.h"
#include "base/simd.h"

// The functions below take this as a constant, so that each common kind of cache gets code of its
// own from the one source.
typedef enum {
    FORM_LRU,    // 16 ways, no hooks, and few enough sets for short ranks
    FORM_HOOKED, // 16 ways
    FORM_ANY_WAYS,
    FORM_GROWING,
    FORM_POOL,
} cache_form;

// Ranks of 16 bits are much quicker to search, and share a line of the CPU's cache with the prints.
// Below the top bit, they count from the tick at which they were last renumbered.
typedef struct {
    uint16_t prints[MATCH_WIDTH], ranks[MATCH_WIDTH];
} lru_set;

enum { SHORT_HEAD_START = 1 << 15 };

// Line `slot` is way slot % ways of set slot / ways.
typedef struct {
    uint16_t *prints; // 0 in an empty way
    uint64_t *ranks;
    lru_set *lru_sets; // in place of those two
    union {
        cache_line *lines;
        line_pool *pool; // which begins with its lines
    };
    uint32_t *written; // see cache_written
    uint64_t tick, rank_origin, renumber_at;
    uint64_t most_credit; // set before the first reset, if a use may earn any
    cache_shape shape;
    cache_form form;
    const ws_policy *policy;
    const double *values;
    void *state;
    wide_index *wide;
    uint32_t number;
    void *memory; // of the arrays; NULL in a cache that grows
    size_t memory_bytes;
    size_t capacity;     // slots
    uint64_t emptied_at; // the tick
} cache;

// An empty cache of no size: cache_reset gives it one. `values` must outlive it.
cache cache_of(const ws_policy *policy, const double *values, uint32_t number);
// Empties the cache, and gives it this shape.
void cache_reset(cache *c, cache_shape shape);
void cache_free(cache *c);
void cache_renumber(cache *c);
// In an empty LRU cache: so many ways of each set are taken, as if by lines that nobody asks for.
void cache_hold_ways(cache *c, const uint32_t *counts, uint64_t credit);
// The memory of a cache that never evicts; 0 for any other.
uint64_t cache_growing_bytes(const cache *c);
// What look-ups read. Empty for a cache that grows.
memory_span cache_tags(const cache *c);
// All the tags of a level outgrow the CPU's caches, but those of one SM or slice do not. This reads
// them in if `accesses` are to come, which per byte is many times quicker than waiting for each
// set.
void cache_warm(const cache *c, uint64_t accesses);
bool policy_is_lru(const ws_policy *policy);

typedef struct {
    uint32_t set;
    uint16_t print;
} cache_place;

// Multiplying by the golden ratio spreads any run or stride of lines almost evenly, as the hashes
// of real caches do; a random hash would fill some sets long before the cache was full.
ALWAYS_INLINE uint64_t cache_set_of(cache_shape shape, uint64_t line) {
    return shape.index == INDEX_HASH ? (line * GOLDEN_RATIO >> 32) * shape.sets >> 32
                                     : line % shape.sets;
}

ALWAYS_INLINE uint64_t cache_print_of(uint64_t line) {
    return (line * GOLDEN_RATIO >> 24 | 1) & UINT16_MAX;
}

ALWAYS_INLINE cache_place cache_locate(cache_shape shape, uint64_t line) {
    return (cache_place){(uint32_t)cache_set_of(shape, line), (uint16_t)cache_print_of(line)};
}

ALWAYS_INLINE uint32_t cache_ways(const cache *c, cache_form form) {
    return form <= FORM_HOOKED ? MATCH_WIDTH : c->shape.ways;
}

// Makes sure that `tick`, which counts accesses, can go up by so many.
ALWAYS_INLINE void cache_reserve_ticks(cache *c, uint64_t ticks, cache_form form) {
    if (UNLIKELY(form == FORM_LRU && c->tick + ticks > c->renumber_at))
        cache_renumber(c);
}

ALWAYS_INLINE uint32_t cache_slot(const cache *c, const cache_line *line) {
    return line ? (uint32_t)(line - c->lines) : NO_SLOT;
}

// A credit with which a line outranks all that have none.
static inline uint64_t cache_head_start(const cache *c) {
    return c->form == FORM_LRU ? SHORT_HEAD_START : UINT64_C(1) << 56;
}

ALWAYS_INLINE uint16_t *cache_prints(const cache *c, size_t set, cache_form form) {
    return form == FORM_LRU ? c->lru_sets[set].prints : c->prints + set * cache_ways(c, form);
}

ALWAYS_INLINE bool cache_is_wide(const cache *c, cache_form form) {
    return form == FORM_GROWING || (form == FORM_ANY_WAYS && c->wide);
}

// NULL if the line is missing. Else `*way` is set.
ALWAYS_INLINE cache_line *cache_find_way(const cache *c, cache_place place, uint64_t line,
                                         cache_form form, size_t *way) {
    const size_t ways = cache_ways(c, form), first = place.set * ways;
    if (cache_is_wide(c, form)) {
        uint32_t slot = wide_find(c->wide, line);
        *way = slot - first;
        return slot == NO_SLOT ? NULL : &c->lines[slot];
    }
    // This may run on into the next set, where the tag cannot match.
    const uint16_t *prints = cache_prints(c, place.set, form);
    cache_line *lines = c->lines + first;
    size_t from = 0;
    do {
        FOR_EACH_BIT (match, simd_match(prints + from, place.print)) {
            *way = from + match;
            if (LIKELY(lines[*way].tag == line))
                return NOT_NULL(&lines[*way]);
        }
    } while (form == FORM_ANY_WAYS && (from += MATCH_WIDTH) < ways);
    return NULL;
}

ALWAYS_INLINE cache_line *cache_find(const cache *c, cache_place place, uint64_t line,
                                     cache_form form) {
    return cache_find_way(c, place, line, form, &(size_t){0});
}

typedef struct {
    cache_place place;
    uint64_t line;
    const ws_access *access; // read only by hooks
    uint64_t credit;         // ticks by which it counts as more recent, where no hook decides
    bool may_allocate;
} line_use;

ALWAYS_INLINE uint16_t cache_short_rank(const cache *c, uint64_t credit) {
    return (uint16_t)(c->tick + credit - c->rank_origin);
}

ALWAYS_INLINE void cache_rank(cache *c, line_use use, size_t way, bool filled, cache_form form) {
    if (form == FORM_LRU) {
        c->lru_sets[use.place.set].ranks[way] = cache_short_rank(c, use.credit);
        return;
    }
    uint64_t rank = c->tick + use.credit;
    uint64_t *ranks = c->ranks + (size_t)use.place.set * cache_ways(c, form);
    __auto_type hook = filled ? c->policy->rank_on_fill : c->policy->rank_on_hit;
    if (hook)
        rank = hook(c->state, use.access, ranks, (uint32_t)way);
    ranks[way] = MAX(rank, 1);
    if (cache_is_wide(c, form))
        wide_reorder(c->wide, use.place.set, ranks, (uint32_t)way);
}

// These two are for a cache that never evicts, which soon outgrows the CPU's. The second starts to
// fetch what the first will need for these lines.
cache_entry cache_grow(cache *c, uint64_t line, bool may_allocate);
void cache_prefetch_grown(const cache *c, const line_access *lines, const line_access *end);

// Returns the way for a missing line, or NO_SLOT if the policy declines.
ALWAYS_INLINE uint32_t cache_choose(cache *c, uint32_t set, const ws_access *access,
                                    cache_form form) {
    const uint32_t all = cache_ways(c, form), first = set * all;
    if (form == FORM_LRU)
        return simd_lowest_of_16(c->lru_sets[set].ranks);
    const uint64_t *ranks = c->ranks + first;
    const ws_policy *policy = c->policy;
    ws_ways ways =
        policy->allowed_ways ? policy->allowed_ways(c->state, access) : (ws_ways){0, all};
    if (UNLIKELY(ways.first >= ways.end || ways.end > all))
        return NO_SLOT;
    uint32_t way = cache_is_wide(c, form)
                       ? wide_lowest(c->wide, set, ranks, ways)
                       : simd_lowest(ranks, all, low_bits(ways.end) >> ways.first << ways.first);
    if (policy->victim && ranks[way] && (way = policy->victim(c->state, access, ranks, way)) >= all)
        return NO_SLOT;
    return way;
}

// Finds the line and tells the policy, or with `may_allocate` makes room for it.
ALWAYS_INLINE cache_entry cache_use(cache *c, line_use use, cache_form form) {
    if (form == FORM_GROWING)
        return cache_grow(c, use.line, use.may_allocate);
    size_t set = use.place.set, way = 0;
    cache_line *line = cache_find_way(c, use.place, use.line, form, &way);
    if (line) {
        cache_rank(c, use, way, false, form);
        return (cache_entry){.line = line};
    }
    if (!use.may_allocate ||
        ((way = cache_choose(c, use.place.set, use.access, form)) == NO_SLOT && form != FORM_LRU))
        return (cache_entry){.missed = true};
    line = c->lines + set * cache_ways(c, form) + way;
    uint16_t *print = &cache_prints(c, set, form)[way];
    bool evicts = *print;
    if (cache_is_wide(c, form))
        wide_replace(c->wide, evicts ? &line->tag : NULL, use.line, cache_slot(c, line));
    *print = use.place.print;
    cache_rank(c, use, way, true, form);
    return (cache_entry){line, line, true, evicts};
}

// The granules of a line that stores have written.
ALWAYS_INLINE uint32_t cache_written(const cache *c, const cache_line *line, line_layout layout) {
    return line->flags & LINE_PARTLY_WRITTEN ? c->written[line - c->lines]
                                             : granules_of(layout, line->dirty);
}

// Notes the granules that a store wrote. A sector can be read once all of its granules have been.
// Most stores write whole sectors, and leave `written` out of the CPU's cache.
ALWAYS_INLINE void cache_write(cache *c, cache_line *line, line_layout layout, uint32_t sectors,
                               uint32_t granules) {
    uint32_t whole = line->dirty | sectors;
    if (line->flags & LINE_PARTLY_WRITTEN || whole_sectors(layout, granules) != sectors) {
        c->written[line - c->lines] = granules |= cache_written(c, line, layout);
        line->flags |= LINE_PARTLY_WRITTEN;
        whole = whole_sectors(layout, granules);
    }
    line->dirty |= (uint8_t)sectors;
    line->valid |= (uint8_t)whole;
}
