// What L2 does with a message. Compiled for each instruction set.
//
// L2 is write-back, and a write allocates without reading. With two partitions, each line has a
// home in one, which alone talks to DRAM; an SM of the other keeps a copy in its own. A write
// updates the writer's partition and the home, and an atomic only the home. Equal reads from one
// GPC merge while the first is being served. bench/hardware/probes/ has the evidence for each.
#include "analyzer/caches/l2_tally.h"

// The first two members are constants wherever this is used, as in l1_serve.h.
typedef struct {
    cache_form form;
    bool usual; // a hashed index, no future, and the policy keeps no line out
    const l2_cache *l2;
    l2_slice *slice;
    cache *cache;
    bool has_far_side;
    uint32_t dram_latency, one_way, hit_latency, joiners;

    const message *batch;
    routes *routes;
    l2_tallies *tallies;
    size_t number; // of the message that is being served, within the batch
    ws_access *access;
    cache_line *absent; // stands in for a line that the policy kept out
    bool is_new;        // the line that was last entered
} visit;

#define ROUTE(v, member) ((v)->routes->member[(v)->number])
#define TALLY(v) (&(v)->tallies->sectors[(v)->number])

enum { NEAR, FAR }; // sides: the SM's own partition, and the other

ALWAYS_INLINE uint32_t home_side(const visit *v) {
    return ROUTE(v, fars);
}

ALWAYS_INLINE cache_place place_in(const visit *v, uint32_t side) {
    return (cache_place){ROUTE(v, sets) ^ side, (uint16_t)ROUTE(v, prints)};
}

ALWAYS_INLINE uint64_t tag_in(const visit *v, uint32_t side) {
    return ROUTE(v, tags) ^ side;
}

// Returns the line on that side. `credit` keeps it longer under LRU.
ALWAYS_INLINE cache_line *enter(visit *v, uint32_t side, uint64_t credit) {
    cache *c = v->cache;
    line_use use = {place_in(v, side), tag_in(v, side), v->access, ROUTE(v, credits) + credit,
                    true};
    cache_entry e = {.missed = true};
    v->access->set = use.place.set;
    if (v->usual ||
        !(ROUTE(v, kinds) == L2_READ && c->policy->skips && c->policy->skips(c->state, v->access)))
        e = cache_use(c, use, v->form);
    cache_line *line = v->usual || e.line ? NOT_NULL(e.line) : v->absent;
    if ((v->is_new = e.missed)) {
        // Whether there was a victim cannot be predicted, so there is no branch on it.
        v->tallies->victims[v->number].states[side] = line->sector_state & (0U - e.evicts);
        line_start(line, use.line, 0, 0, 0);
    }
    if (!v->usual && e.line && c->policy->flags & WS_ALWAYS_HITS) {
        line->valid = UINT8_MAX;
        v->is_new = false;
    }
    return line;
}

ALWAYS_INLINE uint32_t wanted_with(const visit *v, uint32_t missing) {
    if (UNLIKELY(v->batch[v->number].flags & L2_WHOLE_LINE) && v->l2->gpu->l2.hints)
        return whole_sectors(v->l2->layout, UINT32_MAX);
    return v->l2->fetched[missing];
}

// Makes `sectors` valid in a line that has just been entered. They take `delay` to come.
ALWAYS_INLINE void expect(const visit *v, cache_line *line, bool is_new, uint32_t sectors,
                          uint32_t delay) {
    if (is_new)
        line_start(line, line->tag, sectors, ROUTE(v, times), delay);
    else
        line_expect(line, sectors, ROUTE(v, times), delay);
}

// Has the home line fetch what it lacks of `wanted`, for a request that gets there after `delay`.
// Returns the cycles until it has `needed`.
ALWAYS_INLINE uint32_t fetch(const visit *v, cache_line *line, uint32_t wanted, uint32_t needed,
                             uint32_t delay) {
    uint32_t fetched = v->is_new ? wanted : wanted & ~(uint32_t)line->valid;
    if (!v->is_new && !fetched)
        return line_wait(line, needed, ROUTE(v, times));
    TALLY(v)->dram_read = (uint8_t)fetched;
    expect(v, line, v->is_new, fetched, delay + v->dram_latency);
    return delay + v->dram_latency;
}

// These two return how much longer than a hit the read takes.

// A sector on its way is a hit, unless this read overtook the far one that asked for it.
ALWAYS_INLINE uint32_t read_present(const visit *v, cache_line *line) {
    if (LIKELY(!is_ahead(line->ready, ROUTE(v, times))))
        return 0;
    uint32_t wait = line_wait(line, ROUTE(v, sectors), ROUTE(v, times));
    if (LIKELY((wait <= v->dram_latency) | (home_side(v) == FAR)))
        return wait;
    TALLY(v)->read_hits &= (uint8_t)~line->pending;
    line->ready = ROUTE(v, times) + v->dram_latency;
    return v->dram_latency;
}

ALWAYS_INLINE uint32_t read_missing(visit *v, cache_line *line) {
    bool is_new = v->is_new;
    uint32_t valid = is_new ? 0 : line->valid, missing = ROUTE(v, sectors) & ~valid;
    uint32_t wanted = wanted_with(v, missing) & ~valid;
    TALLY(v)->read_hits = (uint8_t)(ROUTE(v, sectors) & valid);
    if (home_side(v) == NEAR)
        return fetch(v, line, wanted, missing, 0);
    bool absent = !v->usual && line == v->absent;
    uint32_t slot = absent ? NO_SLOT : cache_slot(v->cache, line);
    uint32_t at_home = fetch(v, enter(v, FAR, 0), wanted, wanted, v->one_way);
    uint32_t wait = MAX(at_home, v->one_way) + v->one_way;
    if (!absent) // the lines may have moved, in a cache that grows
        expect(v, v->form == FORM_GROWING ? &v->cache->lines[slot] : line, is_new, wanted, wait);
    return wait;
}

ALWAYS_INLINE void open_for_merging(const visit *v, open_read *open, uint32_t until) {
    open_line *line = &v->slice->open_lines[ROUTE(v, open_lines)];
    if (line->tag == tag_in(v, NEAR) &&
        (line->sectors != ROUTE(v, sectors)) & is_ahead(line->until, ROUTE(v, times)))
        return;
    *line = (open_line){tag_in(v, NEAR), until, ROUTE(v, sectors)};
    *open = (open_read){ROUTE(v, read_keys), until, v->joiners};
}

ALWAYS_INLINE void read_line(visit *v) {
    open_read *open = &v->slice->open_reads[ROUTE(v, open_reads)];
    if (open->key == ROUTE(v, read_keys) &&
        (open->room > 0) & is_ahead(open->until, ROUTE(v, times))) {
        open->room--;
        TALLY(v)->masks = IN_TALLY(merged, ROUTE(v, sectors));
        return;
    }
    cache_line *line = enter(v, NEAR, 0);
    bool misses = v->is_new || ROUTE(v, sectors) & ~(uint32_t)line->valid;
    uint32_t wait = misses ? read_missing(v, line) : read_present(v, line);
    open_for_merging(v, open, ROUTE(v, times) + v->hit_latency + wait);
}

// Never across a step, or the length of windows would matter.
ALWAYS_INLINE bool joins(const visit *v, const message *first, const message *next) {
    return UNLIKELY(next->line == first->line) && next->sm == first->sm && next->kind == L2_READ &&
           !(next->sectors & ROUTE(v, sectors)) &&
           next->cycle / STEP_CYCLES == first->cycle / STEP_CYCLES &&
           (uint64_t)(next->cycle - first->cycle) < v->l2->gpu->l1.join_cycles;
}

// L1 sends misses on one line as one read if they come close together. They are joined only here,
// so that each is counted in its own row. Moves on to the last of them.
ALWAYS_INLINE void read_joined(visit *v) {
    const message *first = &v->batch[v->number], *last = first;
    while (joins(v, first, last + 1)) {
        last++;
        ROUTE(v, sectors) |= last->sectors;
        ROUTE(v, read_keys) += last->sectors * GOLDEN_RATIO;
    }
    ROUTE(v, open_reads) = (uint32_t)hash_below(ROUTE(v, read_keys), OPEN_READS);
    size_t whole = v->number;
    start_tally(v->tallies, whole, L2_READ, ROUTE(v, sectors));
    read_line(v);
    while (first++ < last)
        split_tally(v->tallies, whole, ++v->number, first->sectors);
}

// The other partition's copy of what is being changed at home.
ALWAYS_INLINE void drop_copy(visit *v) {
    uint32_t side = !home_side(v);
    cache_line *copy =
        v->has_far_side ? cache_find(v->cache, place_in(v, side), tag_in(v, side), v->form) : NULL;
    if (copy)
        line_forget(copy, ROUTE(v, sectors));
}

// Returns false if the policy kept the line out.
ALWAYS_INLINE bool write_to(visit *v, cache_line *line) {
    if (!v->usual && line == v->absent)
        return false;
    cache_write(v->cache, line, v->l2->layout, ROUTE(v, sectors), v->batch[v->number].word);
    return true;
}

ALWAYS_INLINE void write_line(visit *v) {
    if (home_side(v) == NEAR) {
        drop_copy(v);
    } else {
        cache_line *copy = enter(v, NEAR, 0);
        write_to(v, copy);
        copy->flags |= LINE_IS_COPY;
    }
    cache_line *line = enter(v, home_side(v), v->l2->dirty_credit);
    uint8_t sectors = (uint8_t)ROUTE(v, sectors);
    uint8_t lacking = sectors & (uint8_t) ~(line->valid | line->dirty);
    if (write_to(v, line))
        TALLY(v)->allocated = lacking;
    else
        TALLY(v)->dram_written = sectors;
}

ALWAYS_INLINE void change_line(visit *v) {
    uint8_t sectors = (uint8_t)ROUTE(v, sectors);
    drop_copy(v);
    cache_line *line = enter(v, home_side(v), 0);
    fetch(v, line, v->l2->fetched[sectors & ~(uint32_t)line->valid], 0, 0);
    if (!write_to(v, line))
        TALLY(v)->dram_written = sectors;
}

ALWAYS_INLINE void copy_line(visit *v) {
    drop_copy(v);
    enter(v, home_side(v), 0)->valid |= (uint8_t)ROUTE(v, sectors);
}

ALWAYS_INLINE void describe_access(visit *v, const message *m, uint64_t tick) {
    static const ws_kind kinds[] = {WS_LOAD, WS_STORE, WS_ATOMIC, WS_STORE};
    *v->access = (ws_access){m->line, tick, WS_NEVER, .kind = kinds[m->kind],
                             .marked = m->flags & L2_MARKED};
    if (v->l2->records_future)
        future_record(v->slice->future, m->line);
    else if (v->slice->future)
        v->access->next_use = future_next_use(v->slice->future, tick);
}

ALWAYS_INLINE void serve_next(visit *v) {
    const message *m = &v->batch[v->number];
    uint32_t kind = ROUTE(v, kinds);
    v->cache->tick++;
    if (!v->usual)
        describe_access(v, m, v->cache->tick);
    if (kind == L2_READ && UNLIKELY(joins(v, m, m + 1)))
        read_joined(v);
    else if (kind == L2_READ)
        read_line(v);
    else if (kind == L2_WRITE)
        write_line(v);
    else if (kind == L2_ATOMIC)
        change_line(v);
    else
        copy_line(v);
}

static void report_misses(const l2_cache *l2, uint32_t slice, const l2_tally *tallies,
                          const message *batch, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (tallies[i].read != tallies[i].read_hits)
            l2->watch(l2->watch_context, slice, &batch[i], tallies[i].read ^ tallies[i].read_hits);
}

ALWAYS_INLINE void serve_all(l2_cache *l2, uint32_t number, const message_list *messages,
                             counters *rows, cache_form form, bool usual) {
    const gpu *g = l2->gpu;
    l2_slice *slice = &l2->slices[number];
    routes batch_routes;
    l2_tallies tallies;
    visit v = {form,
               usual,
               l2,
               slice,
               &slice->cache,
               g->l2.partitions > 1,
               (uint32_t)g->dram.latency,
               (uint32_t)g->l2.far_latency / 2,
               (uint32_t)g->l2.hit_latency,
               (uint32_t)g->l2.merged_reads - 1,
               messages->items,
               &batch_routes,
               &tallies,
               .access = &(ws_access){0},
               .absent = &(cache_line){0}};
    cache_warm(&slice->cache, messages->count);
    if (messages->count > OPEN_READS / 16)
        read_through(span_between(slice->open_reads, slice->open_lines + OPEN_READS));
    for (const message *end = v.batch + messages->count; v.batch < end; v.batch += v.number) {
        size_t count = MIN(ROUTE_BATCH, (size_t)(end - v.batch));
        find_routes(l2, number, usual ? INDEX_HASH : l2->shape.index, v.batch, count, v.routes);
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            start_tally(&tallies, i, batch_routes.kinds[i], batch_routes.sectors[i]);
        cache_reserve_ticks(&slice->cache, ROUTE_BATCH, form);
        cache copy = slice->cache; // which the compiler need not read again after each store
        v.cache = usual ? &copy : &slice->cache;
        for (v.number = 0; v.number < count; v.number++)
            serve_next(&v);
        slice->cache.tick = v.cache->tick;
        count_tallies(&tallies, v.batch, v.number, rows, l2->has_one_row);
        if (l2->watch)
            report_misses(l2, number, tallies.sectors, v.batch, v.number);
    }
}

#define DEFINE_SERVER(name, form, usual)                                                           \
    static __attribute__((noinline)) void name(l2_cache *l2, uint32_t slice,                       \
                                               const message_list *messages, counters *rows) {     \
        serve_all(l2, slice, messages, rows, form, usual);                                         \
    }

DEFINE_SERVER(serve_usual, FORM_LRU, true)
DEFINE_SERVER(serve_lru, FORM_LRU, false)
DEFINE_SERVER(serve_hooked, FORM_HOOKED, false)
DEFINE_SERVER(serve_any_ways, FORM_ANY_WAYS, false)
DEFINE_SERVER(serve_growing, FORM_GROWING, false)

void ISA(l2_serve)(l2_cache *l2, uint32_t slice, const message_list *messages, counters *rows) {
    static l2_server *const servers[] = {serve_lru, serve_hooked, serve_any_ways, serve_growing};
    cache_form form = l2->slices[slice].cache.form;
    bool usual = form == FORM_LRU && l2->shape.index == INDEX_HASH && !l2->records_future;
    if (messages->count)
        (usual ? serve_usual : servers[form])(l2, slice, messages, rows);
}
