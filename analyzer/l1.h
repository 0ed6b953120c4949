// One SM's L1: what a request does to it, and what that sends on to L2.
//
// A miss takes its line at once and fetches only its sectors, which arrive after a latency,
// in turn, at the SM's fill rate. A line remembers only when its latest fill arrives. Atomics, and
// loads that ask to, go past it. Dirty data is not written back when the cache is emptied.
// Other cache hints are heeded only by the hardware's own organisation, so that every policy stays
// what its definition says.
#pragma once

#include "analyzer/l2.h"

enum { FILL_FRACTION_BITS = 8 }; // the fill rate is kept in 256ths of a cycle
enum { LINE_WRITES_BACK = 1 };
enum {
    HINTS_NO_LINE = WS_HINT_NO_ALLOCATE | WS_HINT_LAST_USE,
    HINTS_GOES_FIRST = WS_HINT_EVICT_FIRST | HINTS_NO_LINE,
};

// What became of one line of a request.
typedef struct {
    uint32_t slot;                 // NO_SLOT if the line is not in the cache afterwards
    uint8_t hits, pending, misses; // sectors; a bypass is a miss
    bool bypassed;
    cache_change change;
} l1_outcome;

typedef struct {
    const record *record;
    const ws_site *site;
    ws_warp warp; // with the SM that it is replayed on
    uint64_t block_ordinal;
    uint64_t time;
    uint16_t cycle; // of that time, within its window: for a message
    uint32_t row;   // of the counters that it counts towards
    uint32_t warp_age, resident_warps;
    const line_access *lines;
    uint32_t line_count;
} request;

typedef struct {
    cache cache;
    const gpu *gpu;
    line_layout layout;
    const l2_cache *l2;           // NULL if misses go straight to DRAM
    message_list *log;            // to L2
    const bool *marks, *l2_marks; // by site; NULL if the level's policy selects no PCs
    future *future;
    l1_outcome *outcomes;                // NULL unless an observer wants them
    uint64_t sector_cost, fills_free_at; // in fractions of a cycle
    uint32_t partition;
    uint64_t waited_cycles; // by all loads of the launch
    bool absent, plain, records_future, relaid;
} l1_cache;

ALWAYS_INLINE void l1_send(l1_cache *l1, const request *q, counters *counts, l2_operation operation,
                           line_access part, bool plain) {
    uint32_t hints = q->site->hints;
    message m = {part.line,
                 q->row,
                 part.granules,
                 q->cycle,
                 (uint16_t)q->warp.sm,
                 .sectors = (uint8_t)part.sectors,
                 .kind = (uint8_t)operation,
                 .goes_first = hints & (WS_HINT_EVICT_FIRST | WS_HINT_NO_ALLOCATE),
                 .whole_line = hints & (WS_HINT_PREFETCH_128 | WS_HINT_PREFETCH_256)};
    if (!plain) {
        m.marked = l1->l2_marks && l1->l2_marks[q->record->site];
        if (!l1->l2) {
            counts->dram_read_sectors += operation != L2_WRITE ? lane_count(part.sectors) : 0;
            counts->dram_write_sectors += operation != L2_READ ? lane_count(part.sectors) : 0;
            return;
        }
        if (l1->relaid) {
            l2_post_relaid(l1->l2, l1->log, l1->layout, m);
            return;
        }
    }
    m.shard = l2_slice_of(l1->l2, part.line);
    VECTOR_PUSH(*l1->log, m);
}

// Asks L2 for sectors, and returns when they will arrive.
ALWAYS_INLINE uint64_t l1_fetch(l1_cache *l1, const request *q, counters *counts, uint64_t line,
                                uint32_t sectors, bool plain) {
    l1_send(l1, q, counts, L2_READ, (line_access){line, sectors, 0}, plain);
    l1->fills_free_at +=
        MAX(lane_count(sectors) * l1->sector_cost, l1->gpu->l1.fill_interval << FILL_FRACTION_BITS);
    enum { LINES_PER_LATENCY = 32 };
    uint64_t spread = hash_below(line / LINES_PER_LATENCY * MAX_PARTITIONS + l1->partition,
                                 l1->gpu->l1.fill_spread);
    return (l1->fills_free_at >> FILL_FRACTION_BITS) + l1->gpu->l1.fill_latency + spread;
}

// Looks for the line, and writes back any that it displaces.
ALWAYS_INLINE l1_outcome l1_enter(l1_cache *l1, const request *q, counters *counts,
                                  line_access part, bool may_allocate, bool plain) {
    cache *c = &l1->cache;
    uint64_t line = part.line;
    cache_place place = c->pool ? (cache_place){0} : cache_locate(c->shape, line);
    ws_access access;
    c->tick++;
    if (!plain) {
        access = (ws_access){line,          c->tick,       WS_NEVER,
                             place.set,     q->site->kind, l1->marks && l1->marks[q->record->site],
                             q->line_count, q->warp_age,   q->resident_warps};
        if (l1->records_future)
            future_record(l1->future, line);
        else if (l1->future)
            access.next_use = future_next_use(l1->future, c->tick);
        if (access.kind == WS_LOAD && c->policy->skips && c->policy->skips(c->state, &access))
            return (l1_outcome){.slot = NO_SLOT};
    }
    l1_outcome o = {0};
    uint32_t hints = q->site->hints;
    pool_access pooled = {line, q->time, q->site->kind == WS_LOAD ? part.sectors : 0,
                          may_allocate && !(hints & HINTS_NO_LINE), hints & HINTS_GOES_FIRST};
    o.slot = c->pool ? cache_use_pooled(c, pooled, &o.change)
                     : cache_use(c, place, line, &access, may_allocate, &o.change, plain);
    const cache_line *victim = &o.change.victim;
    if (UNLIKELY(victim->flags & LINE_WRITES_BACK))
        l1_send(l1, q, counts, L2_WRITE,
                (line_access){victim->tag, victim->dirty, o.change.victim_written}, plain);
    if (!plain && o.slot != NO_SLOT && c->policy->flags & WS_ALWAYS_HITS) {
        c->lines[o.slot].valid = UINT8_MAX;
        o.change.missed = false;
    }
    return o;
}

// On hardware, an access that must be served by L2 makes L1 forget the line's data.
ALWAYS_INLINE void l1_forget(cache *c, uint64_t line) {
    if (!c->pool)
        return;
    const pool_set *set = pool_set_of(c->pool, line);
    uint64_t way = cache_find_pooled(c, set, line);
    if (way != NO_WAY)
        c->lines[pool_slot(set, way)].valid = 0;
}

// On hardware, a load also hits in a partly written sector that has all the words it wants.
ALWAYS_INLINE uint32_t l1_readable(const l1_cache *l1, uint32_t slot, line_access part) {
    const cache *c = &l1->cache;
    const cache_line *line = &c->lines[slot];
    if (LIKELY(!(line->dirty & ~line->valid)) || !c->pool)
        return line->valid;
    return line->valid | whole_sectors(l1->layout, ~part.granules | c->written[slot]);
}

// These three return when the warp has what it asked for.

ALWAYS_INLINE uint64_t l1_load(l1_cache *l1, const request *q, counters *counts, bool plain) {
    bool goes_past = q->site->hints & WS_HINT_BYPASS_L1 || (!plain && l1->absent);
    uint64_t now = q->time, done = now + l1->gpu->l1.hit_latency;
    load_counts sum = {0};
    for (uint32_t i = 0; i < q->line_count; i++) {
        line_access part = q->lines[i];
        l1_outcome o = {.slot = NO_SLOT};
        if (LIKELY(!goes_past))
            o = l1_enter(l1, q, counts, part, true, plain);
        else
            l1_forget(&l1->cache, part.line);
        if (UNLIKELY(o.slot == NO_SLOT)) {
            o.bypassed = true;
            o.misses = (uint8_t)part.sectors;
            sum.bypasses += lane_count(part.sectors);
            uint64_t arrival = l1_fetch(l1, q, counts, part.line, part.sectors, plain);
            done = MAX(done, arrival);
        } else {
            cache_line *line = &l1->cache.lines[o.slot];
            uint32_t readable = l1_readable(l1, o.slot, part);
            o.pending = (uint8_t)(part.sectors & line->valid & line_pending(line, now));
            o.hits = (uint8_t)(part.sectors & readable & ~(uint32_t)o.pending);
            o.misses = (uint8_t)(part.sectors & ~readable);
            sum.hits += lane_count(o.hits);
            sum.pending_hits += lane_count(o.pending);
            if (o.misses) {
                sum.line_misses += o.change.missed;
                sum.sector_misses += lane_count(o.misses) - o.change.missed;
                line_expect(line, o.misses, now,
                            l1_fetch(l1, q, counts, part.line, o.misses, plain));
            }
            uint64_t arrival = o.misses | o.pending ? now + (line->ready - (uint32_t)now) : 0;
            done = MAX(done, arrival);
        }
        if (!plain && l1->outcomes)
            l1->outcomes[i] = o;
    }
    load_counts *total = q->site->space == WS_LOCAL ? &counts->l1_local_loads : &counts->l1_loads;
    total->hits += sum.hits;
    total->pending_hits += sum.pending_hits;
    total->sector_misses += sum.sector_misses;
    total->line_misses += sum.line_misses;
    total->bypasses += sum.bypasses;
    l1->waited_cycles += done - now;
    return done;
}

ALWAYS_INLINE void l1_write(l1_cache *l1, const request *q, counters *counts, line_access part,
                            write_rule rule, l1_outcome *o, bool plain) {
    cache_line *line = &l1->cache.lines[o->slot];
    o->hits = (uint8_t)(part.sectors & (line->valid | line->dirty));
    if (rule == WRITE_EVICT) {
        line->valid &= (uint8_t)~part.sectors;
        return;
    }
    uint32_t missing = part.sectors & ~(uint32_t)line->valid;
    if (l1->gpu->l1.write_allocate == ALLOCATE_FETCH && missing)
        line_expect(line, missing, q->time, l1_fetch(l1, q, counts, part.line, missing, plain));
    cache_write(&l1->cache, o->slot, l1->layout, part.sectors, part.granules);
    line->flags |= rule == WRITE_BACK ? LINE_WRITES_BACK : 0;
}

ALWAYS_INLINE uint64_t l1_store(l1_cache *l1, const request *q, counters *counts, bool plain) {
    const gpu *g = l1->gpu;
    bool local = q->site->space == WS_LOCAL;
    write_rule rule = (write_rule)(local ? g->l1.local_write : g->l1.write);
    bool may_allocate = rule != WRITE_EVICT && g->l1.write_allocate != ALLOCATE_NONE;
    bool goes_past = q->site->hints & WS_HINT_BULK || (!plain && l1->absent);
    for (uint32_t i = 0; i < q->line_count; i++) {
        line_access part = q->lines[i];
        l1_outcome o = {.slot = NO_SLOT, .bypassed = true};
        if (LIKELY(!goes_past))
            o = l1_enter(l1, q, counts, part, may_allocate, plain);
        if (o.slot != NO_SLOT)
            l1_write(l1, q, counts, part, rule, &o, plain);
        if (o.slot == NO_SLOT || rule != WRITE_BACK)
            l1_send(l1, q, counts, L2_WRITE, part, plain);
        o.misses = (uint8_t)(part.sectors & ~(uint32_t)o.hits);
        counts->l1_store_hits += local ? 0 : lane_count(o.hits);
        if (!plain && l1->outcomes)
            l1->outcomes[i] = o;
    }
    return q->time;
}

ALWAYS_INLINE uint64_t l1_atomic(l1_cache *l1, const request *q, counters *counts, bool plain) {
    for (uint32_t i = 0; i < q->line_count; i++) {
        l1_forget(&l1->cache, q->lines[i].line);
        l1_send(l1, q, counts, L2_ATOMIC, q->lines[i], plain);
        if (!plain && l1->outcomes)
            l1->outcomes[i] =
                (l1_outcome){NO_SLOT, .misses = (uint8_t)q->lines[i].sectors, .bypassed = true};
    }
    return q->time + l1->gpu->l1.fill_latency;
}

ALWAYS_INLINE uint64_t l1_serve(l1_cache *l1, const request *q, counters *counts, bool plain) {
    // Only the preset's own L1 holds the SM back, so another's backlog is cut to the same length.
    uint64_t now = q->time << FILL_FRACTION_BITS;
    uint64_t latest = now + (l1->gpu->l1.fill_backlog << FILL_FRACTION_BITS);
    l1->fills_free_at = MIN(MAX(l1->fills_free_at, now), latest);
    if (q->site->kind == WS_LOAD)
        return l1_load(l1, q, counts, plain);
    return q->site->kind == WS_STORE ? l1_store(l1, q, counts, plain)
                                     : l1_atomic(l1, q, counts, plain);
}
