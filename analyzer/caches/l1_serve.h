// What a request does to L1, and what that sends on to L2.
//
// A miss takes its line at once and fetches only its sectors, which arrive after a latency,
// in turn, at the SM's fill rate. A line remembers only when its latest fill arrives. Atomics, and
// loads that ask to, go past it. Dirty data is not written back when the cache is emptied.
// Other cache hints are heeded only by the hardware's own organisation, so that every policy stays
// what its definition says.
#pragma once

#include "analyzer/caches/l1.h"

enum {
    HINTS_NO_LINE = WS_HINT_NO_ALLOCATE | WS_HINT_LAST_USE,
    HINTS_GOES_FIRST = WS_HINT_EVICT_FIRST | HINTS_NO_LINE,
    RARE_HINTS = HINTS_GOES_FIRST | WS_HINT_BULK | WS_HINT_PREFETCH_128 | WS_HINT_PREFETCH_256,
};

// One request's work. The first two members are constants wherever it is used, so each of their
// combinations is compiled without the tests that it does not need.
typedef struct {
    cache_form form;
    bool usual; // the L1 is usual, and the request has no RARE_HINTS
    l1_cache *l1;
    const request *q;
    counters *counts;
    uint64_t now, base_line;
    uint64_t backlog;      // of fills, in fractions of a cycle from now
    message *next_message; // if `usual`, and there is a log: in it, with room for the request
    uint32_t hints;
    uint64_t label; // what all of its messages have in common
    ws_access *access;
    const line_access *each; // the line that is being served
    line_in_set at;          // the same, counted from 0. The set is only for a pool
} visit;

ALWAYS_INLINE bool is_laid_out_as_l2(const l1_cache *l1) {
    return l1->l2 && memcmp(&l1->layout, &l1->l2->layout, sizeof l1->layout) == 0;
}

// Word by word: a whole message would be put together on the stack, and be slow to read back.
ALWAYS_INLINE void compose(message *m, const visit *v, l2_operation operation, line_access part) {
    const l2_cache *l2 = v->l1->l2;
    uint64_t shard = v->usual ? l2_hashed_slice_of(l2, part.line) : l2_slice_of(l2, part.line);
    m->line = part.line;
    m->row = v->q->row;
    m->word = part.granules;
    m->label = v->label | IN_LABEL(kind, operation) | IN_LABEL(sectors, part.sectors) |
               IN_LABEL(shard, shard);
}

ALWAYS_INLINE void post(message *m, const visit *v, l2_operation operation, line_access part) {
    enum { MESSAGES_AHEAD = 32 };
    __builtin_prefetch(m + MESSAGES_AHEAD, 1); // another core may have read the log last
    compose(m, v, operation, part);
}

ALWAYS_INLINE void send(visit *v, l2_operation operation, line_access part) {
    l1_cache *l1 = v->l1;
    if (v->usual) {
        if (LIKELY(v->next_message))
            post(v->next_message++, v, operation, part);
    } else if (is_laid_out_as_l2(l1)) {
        VECTOR_RESERVE(*l1->log, 1);
        post(&l1->log->items[l1->log->count++], v, operation, part);
    } else if (l1->l2) {
        message m;
        compose(&m, v, operation, part);
        l2_post_relaid(l1->l2, l1->log, l1->layout, m);
    } else {
        v->counts->dram_read_sectors += operation != L2_WRITE ? lane_count(part.sectors) : 0;
        v->counts->dram_write_sectors += operation != L2_READ ? lane_count(part.sectors) : 0;
    }
}

// Asks L2 for sectors, and returns the cycles after which they would arrive from a hit.
ALWAYS_INLINE uint32_t ask(visit *v, uint64_t line, uint32_t sectors) {
    l1_cache *l1 = v->l1;
    send(v, L2_READ, (line_access){line, sectors, 0});
    v->backlog += l1->fill_costs[lane_count(sectors)];
    return (uint32_t)(v->backlog >> FILL_FRACTION_BITS) + l1->fill_latency;
}

// For a line's first sectors. Returns the cycles until they arrive.
ALWAYS_INLINE uint32_t fetch(visit *v, uint64_t line, uint32_t sectors) {
    enum { LINES_PER_LATENCY = 32 };
    const l1_cache *l1 = v->l1;
    uint64_t region = line / LINES_PER_LATENCY * MAX_PARTITIONS + l1->partition;
    uint32_t least = ask(v, line, sectors) + (uint32_t)hash_below(region, l1->fill_spread);
    // SMs that wait for one line get it together, and so stay in step. None can know of the others,
    // so each waits for a moment that depends on the line alone.
    uint32_t moment = (uint32_t)((line * GOLDEN_RATIO >> 48) - v->now);
    return least + ((moment - least) & l1->period_mask);
}

// For further sectors, which come as from a hit, since DRAM has often sent them with the first.
// Returns the cycles until the line has all that are on their way.
ALWAYS_INLINE uint32_t fetch_more(visit *v, const cache_line *line, uint32_t sectors) {
    uint32_t delay = ask(v, line->tag, sectors);
    return MAX(delay, line_wait(line, UINT8_MAX, (uint32_t)v->now));
}

// What became of a line. Only an observer is told of slots.
typedef struct {
    cache_line *line; // NULL if it is not in the cache afterwards
    l1_outcome told;
} line_outcome;

ALWAYS_INLINE void report(const visit *v, line_outcome o) {
    if (v->usual || !v->l1->observed)
        return;
    o.told.slot = cache_slot(&v->l1->cache, o.line);
    v->l1->outcomes[v->each - v->q->lines] = o.told;
}

// Returns false if the policy sends this load past the cache.
ALWAYS_INLINE bool consult_policy(visit *v, uint64_t line, uint32_t set) {
    l1_cache *l1 = v->l1;
    const cache *c = &l1->cache;
    if (v->form != FORM_HOOKED && v->form != FORM_ANY_WAYS)
        return true;
    v->access->line = line;
    v->access->tick = c->tick;
    v->access->set = set;
    if (l1->future && !l1->records_future)
        v->access->next_use = future_next_use(l1->future, c->tick);
    return v->usual || !(c->policy->skips && v->access->kind == WS_LOAD &&
                         c->policy->skips(c->state, v->access));
}

ALWAYS_INLINE void write_back(visit *v, const cache_line *line) {
    if (!v->usual && line->flags & LINE_WRITES_BACK)
        send(v, L2_WRITE,
             (line_access){line->tag, line->dirty,
                           cache_written(&v->l1->cache, line, v->l1->layout)});
}

// Looks for the line, and writes back any that it displaces. `needed` is for pool_access.
ALWAYS_INLINE line_outcome enter(visit *v, uint64_t line, uint32_t needed, bool may_allocate) {
    cache *c = &v->l1->cache;
    cache_place place = v->form >= FORM_GROWING ? (cache_place){0} : cache_locate(c->shape, line);
    if (!v->usual || v->form != FORM_POOL)
        c->tick++;
    if (!consult_policy(v, line, place.set))
        return (line_outcome){.told.victim = NO_SLOT};
    cache_entry e =
        v->form == FORM_POOL
            ? pool_use(c->pool, (pool_access){line, v->at.set, (uint32_t)v->now, needed,
                                              may_allocate && !(v->hints & HINTS_NO_LINE),
                                              v->hints & HINTS_GOES_FIRST})
            : cache_use(c, (line_use){place, line, v->access, 0, may_allocate}, v->form);
    line_outcome o = {e.line, {.victim = NO_SLOT, .missed = e.missed}};
    if (!v->usual && e.evicts) {
        o.told.victim = cache_slot(c, e.victim);
        o.told.victim_line = e.victim->tag;
        write_back(v, e.victim);
    }
    if (e.missed && e.line && (!v->usual || v->q->site->kind != WS_LOAD)) // else load_line does
        line_start(e.line, line, 0, (uint32_t)v->now, 0);
    if (!v->usual && e.line && c->policy->flags & WS_ALWAYS_HITS) {
        e.line->valid = UINT8_MAX;
        o.told.missed = false;
    }
    return o;
}

// On hardware, an access that must be served by L2 makes L1 forget the line's data.
ALWAYS_INLINE line_outcome go_past(visit *v, line_access part, bool forgets) {
    const cache *c = &v->l1->cache;
    cache_line *line = v->form == FORM_POOL && forgets
                           ? pool_find(c->pool, v->at.set, part.line, &(size_t){0})
                           : NULL;
    if (line) {
        write_back(v, line);
        line_forget(line, UINT8_MAX);
    }
    return (line_outcome){
        .told = {.victim = NO_SLOT, .misses = (uint8_t)part.sectors, .bypassed = true}};
}

// On hardware, a load also hits in a partly written sector that has all the words it wants.
ALWAYS_INLINE uint32_t readable_sectors(const visit *v, const cache_line *line, line_access part) {
    if (v->form != FORM_POOL ||
        LIKELY(!(part.sectors & ~(uint32_t)line->valid) || !(line->dirty & ~line->valid)))
        return line->valid;
    uint32_t written = cache_written(&v->l1->cache, line, v->l1->layout);
    return line->valid | whole_sectors(v->l1->layout, ~part.granules | written);
}

// For a line that is in the cache. Returns the cycles until its sectors are all there.
ALWAYS_INLINE uint32_t load_line(visit *v, line_access part, cache_line *line, l1_outcome *o,
                                 load_counts *counts) {
    const uint32_t now = (uint32_t)v->now;
    if (o->missed) {
        o->misses = (uint8_t)part.sectors;
        counts->line_misses++;
        counts->sector_misses += lane_count(part.sectors) - 1;
        uint32_t delay = fetch(v, part.line, part.sectors);
        line_start(line, part.line, part.sectors, now, delay);
        return delay;
    }
    uint32_t readable = readable_sectors(v, line, part);
    o->pending = (uint8_t)(part.sectors & line->valid & line_pending(line, now));
    o->hits = (uint8_t)(part.sectors & readable & ~(uint32_t)o->pending);
    o->misses = (uint8_t)(part.sectors & ~readable);
    counts->hits += lane_count(o->hits);
    counts->pending_hits += lane_count(o->pending);
    if (!o->misses)
        return line_wait(line, o->pending, now);
    counts->sector_misses += lane_count(o->misses);
    uint32_t delay = fetch_more(v, line, o->misses);
    line_expect(line, o->misses, now, delay);
    return delay;
}

ALWAYS_INLINE line_access this_line(const visit *v) {
    return (line_access){v->at.line, v->each->sectors, v->each->granules};
}

// Returns false after the last.
ALWAYS_INLINE bool next_line(visit *v) {
    if (++v->each == v->q->lines + v->q->line_count)
        return false;
    v->at = pool_locate(v->base_line + v->each->line);
    return true;
}

ALWAYS_INLINE uint64_t load(visit *v) {
    const request *q = v->q;
    load_counts *counts =
        q->site->space == WS_LOCAL ? &v->counts->l1_local_loads : &v->counts->l1_loads;
    bool goes_past = site_goes_past_l1(WS_LOAD, q->site->hints) || (!v->usual && v->l1->absent);
    uint32_t wait = v->l1->hit_latency;
    do {
        line_access part = this_line(v);
        line_outcome o =
            goes_past ? go_past(v, part, true) : enter(v, part.line, part.sectors, true);
        uint32_t delay = 0;
        if (UNLIKELY(!o.line)) {
            o.told.bypassed = true;
            o.told.misses = (uint8_t)part.sectors;
            counts->bypasses += lane_count(part.sectors);
            delay = fetch(v, part.line, part.sectors);
        } else {
            delay = load_line(v, part, o.line, &o.told, counts);
        }
        wait = MAX(wait, delay);
        report(v, o);
    } while (next_line(v));
    v->l1->waited_cycles += wait;
    return v->now + wait;
}

// For a line that is in the cache. Returns the sectors that were there.
ALWAYS_INLINE uint32_t store_line(visit *v, line_access part, cache_line *line, write_rule rule) {
    l1_cache *l1 = v->l1;
    uint32_t hits = part.sectors & (line->valid | line->dirty);
    if (rule == WRITE_EVICT) {
        line->valid &= (uint8_t)~part.sectors;
        return hits;
    }
    uint32_t missing = part.sectors & ~(uint32_t)line->valid;
    if (!v->usual && l1->gpu->l1.write_allocate == ALLOCATE_FETCH && missing)
        line_expect(line, missing, (uint32_t)v->now, fetch(v, part.line, missing));
    cache_write(&l1->cache, line, l1->layout, part.sectors, part.granules);
    line->flags |= rule == WRITE_BACK ? LINE_WRITES_BACK : 0;
    return hits;
}

ALWAYS_INLINE uint64_t store(visit *v) {
    const request *q = v->q;
    const gpu *g = v->l1->gpu;
    bool local = q->site->space == WS_LOCAL;
    write_rule rule =
        v->usual ? WRITE_THROUGH : (write_rule)(local ? g->l1.local_write : g->l1.write);
    bool may_allocate = v->usual || (rule != WRITE_EVICT && g->l1.write_allocate != ALLOCATE_NONE);
    bool goes_past = !v->usual && (site_goes_past_l1(WS_STORE, v->hints) || v->l1->absent);
    do {
        line_access part = this_line(v);
        line_outcome o = goes_past ? go_past(v, part, false) : enter(v, part.line, 0, may_allocate);
        if (o.line)
            o.told.hits = (uint8_t)store_line(v, part, o.line, rule);
        if (!o.line || rule != WRITE_BACK)
            send(v, L2_WRITE, part);
        o.told.misses = (uint8_t)(part.sectors & ~(uint32_t)o.told.hits);
        v->counts->l1_store_hits += local ? 0 : lane_count(o.told.hits);
        report(v, o);
    } while (next_line(v));
    return v->now;
}

ALWAYS_INLINE uint64_t change(visit *v) {
    do {
        line_access part = this_line(v);
        report(v, go_past(v, part, true));
        send(v, L2_ATOMIC, part);
    } while (next_line(v));
    return v->now + v->l1->fill_latency;
}

// The backlog and the end of the log change with each miss, so the visit keeps them meanwhile.
ALWAYS_INLINE uint64_t serve_lines(visit *v) {
    l1_cache *l1 = v->l1;
    const uint64_t now = v->now << FILL_FRACTION_BITS;
    // Only the preset's own L1 holds the SM back, so another's backlog is cut to its length.
    v->backlog =
        MIN(MAX(l1->fills_free_at, now) - now, (uint64_t)l1->fill_backlog << FILL_FRACTION_BITS);
    message_list *log = l1->log;
    if (v->usual && LIKELY(log)) {
        VECTOR_RESERVE(*log, v->q->line_count);
        v->next_message = log->items + log->count;
    }
    ws_kind kind = v->q->site->kind;
    uint64_t done = kind == WS_LOAD ? load(v) : (kind == WS_STORE ? store(v) : change(v));
    l1->fills_free_at = now + v->backlog;
    if (v->next_message)
        l1->log->count = (size_t)(v->next_message - l1->log->items);
    return done;
}

// Returns when the warp has what it asked for. The request's lines count from `base_line`,
// and the first is `first`.
ALWAYS_INLINE uint64_t l1_serve(l1_cache *l1, const request *q, uint64_t base_line,
                                line_in_set first, counters *counts, cache_form form, bool usual) {
    visit v = {form,
               usual,
               l1,
               q,
               counts,
               q->time,
               base_line,
               .hints = usual ? 0 : q->site->hints,
               .each = q->lines,
               .at = first};
    cache_reserve_ticks(&l1->cache, q->line_count, form);
    if (usual && form == FORM_POOL) // which needs no tick of its own for each line
        l1->cache.tick += q->line_count;
    unsigned flags = (v.hints & (WS_HINT_EVICT_FIRST | WS_HINT_NO_ALLOCATE) ? L2_GOES_FIRST : 0) |
                     (v.hints & (WS_HINT_PREFETCH_128 | WS_HINT_PREFETCH_256) ? L2_WHOLE_LINE : 0) |
                     (!usual && l1->l2_marks && l1->l2_marks[q->site_number] ? L2_MARKED : 0);
    v.label = IN_LABEL(cycle, q->time - l1->window_start) | IN_LABEL(sm, q->warp.sm) |
              IN_LABEL(flags, flags);
    v.access = &(ws_access){.next_use = WS_NEVER,
                            .kind = q->site->kind,
                            .marked = l1->marks && l1->marks[q->site_number],
                            .request_lines = q->line_count,
                            .warp_age = q->warp_age,
                            .resident_warps = q->resident_warps};
    return serve_lines(&v);
}
