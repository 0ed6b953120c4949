// What L2 does with a message. Compiled for each instruction set.
//
// L2 is write-back, and a write allocates without reading. With two partitions, each line has a
// home in one, which alone talks to DRAM; an SM of the other keeps a copy in its own. A write
// updates the writer's partition and the home, and an atomic only the home. Equal reads from one
// GPC merge while the first is being served. bench/hardware/probes/ has the evidence for each.
#include "analyzer/caches/l2_routes.h"

enum { MERGED = 1 << MAX_SECTORS_PER_LINE };

// The first two members are constants wherever this is used, as in l1_serve.h.
typedef struct {
    cache_form form;
    bool usual; // a hashed index, no future or watcher, and the policy keeps no line out
    const l2_cache *l2;
    l2_slice *slice;
    cache *cache;
    uint32_t slice_number;
    uint32_t far_bit; // 1 if there are two partitions
    uint64_t dram_latency, one_way, hit_latency;
    uint32_t joiners;

    const message *message;
    uint32_t sectors; // of a read, with those that joined it
    const routes *routes;
    size_t number; // within the batch
    uint64_t now, credit;
    ws_access *access;
    counters *counts;
    cache_line *absent; // stands in for a line that the policy kept out
    bool is_new;        // the line that was last entered
} visit;

enum { NEAR, FAR }; // sides: the SM's own partition, and the other

ALWAYS_INLINE uint32_t home_side(const visit *v) {
    return (uint32_t)v->routes->fars[v->number];
}

ALWAYS_INLINE cache_place place_in(const visit *v, uint32_t side) {
    return (cache_place){(uint32_t)v->routes->sets[v->number] ^ side,
                         (uint16_t)v->routes->prints[v->number]};
}

ALWAYS_INLINE uint64_t tag_in(const visit *v, uint32_t side) {
    return v->routes->tags[v->number] ^ side;
}

// With ECC, a sector that was written only in part is read before it is written back.
// Whether there are any cannot be predicted, so there is no branch on it.
ALWAYS_INLINE void write_back(const visit *v, const cache_line *victim) {
    uint32_t dirty = victim->dirty & (0U - !(victim->flags & LINE_IS_COPY));
    v->counts->dram_write_sectors += lane_count(dirty);
    v->counts->dram_read_sectors += lane_count(dirty & ~(uint32_t)victim->valid);
}

// Returns the line on that side. `credit` keeps it longer under LRU.
ALWAYS_INLINE cache_line *enter(visit *v, uint32_t side, uint64_t credit) {
    const message *m = v->message;
    cache *c = v->cache;
    cache_entry e = {NO_SLOT, NO_SLOT, true};
    v->access->set = place_in(v, side).set;
    if (v->usual ||
        !(m->kind == L2_READ && c->policy->skips && c->policy->skips(c->state, v->access)))
        e = cache_use(
            c, (line_use){place_in(v, side), tag_in(v, side), v->access, v->credit + credit, true},
            v->form);
    cache_line *line = v->usual || e.slot != NO_SLOT ? &c->lines[e.slot] : v->absent;
    if (e.victim != NO_SLOT)
        write_back(v, line);
    if ((v->is_new = e.missed))
        line_start(line, tag_in(v, side), 0, 0, 0);
    if (!v->usual && e.slot != NO_SLOT && c->policy->flags & WS_ALWAYS_HITS) {
        line->valid = UINT8_MAX;
        v->is_new = false;
    }
    return line;
}

ALWAYS_INLINE uint32_t wanted_with(const visit *v, uint32_t missing) {
    if (UNLIKELY(v->message->flags & L2_WHOLE_LINE) && v->l2->gpu->l2.hints)
        return whole_sectors(v->l2->layout, UINT32_MAX);
    return v->l2->fetched[missing];
}

// Makes `sectors` valid in a line that has just been entered. They take `delay` to come.
ALWAYS_INLINE void expect(const visit *v, cache_line *line, bool is_new, uint32_t sectors,
                          uint64_t delay) {
    if (is_new)
        line_start(line, line->tag, sectors, v->now, v->now + delay);
    else
        line_expect(line, sectors, v->now, v->now + delay);
}

// Has the home line fetch what it lacks of `wanted`, for a request that gets there after `delay`.
// Returns the cycles until it has `needed`.
ALWAYS_INLINE uint64_t fetch(const visit *v, cache_line *line, uint32_t wanted, uint32_t needed,
                             uint64_t delay) {
    uint32_t fetched = v->is_new ? wanted : wanted & ~(uint32_t)line->valid;
    if (!v->is_new && !fetched)
        return line_wait(line, needed, v->now);
    v->counts->dram_read_sectors += lane_count(fetched);
    expect(v, line, v->is_new, fetched, delay + v->dram_latency);
    return delay + v->dram_latency;
}

// These two return how much longer than a hit the read takes.

// A sector on its way is a hit, unless this read overtook the far one that asked for it.
ALWAYS_INLINE uint64_t read_present(const visit *v, cache_line *line, uint32_t *missing) {
    uint32_t sectors = v->sectors;
    uint64_t wait = line_wait(line, sectors, v->now);
    if (LIKELY((wait <= v->dram_latency) | (home_side(v) == FAR)))
        return wait;
    *missing = sectors & line->pending;
    line->ready = (uint32_t)(v->now + v->dram_latency);
    return v->dram_latency;
}

ALWAYS_INLINE uint64_t read_missing(visit *v, cache_line *line, uint32_t missing) {
    bool is_new = v->is_new;
    uint32_t wanted = wanted_with(v, missing) & ~(uint32_t)(is_new ? 0 : line->valid);
    if (home_side(v) == NEAR)
        return fetch(v, line, wanted, missing, 0);
    ptrdiff_t slot = line - v->cache->lines;
    bool absent = !v->usual && line == v->absent;
    uint64_t at_home = fetch(v, enter(v, FAR, 0), wanted, wanted, v->one_way);
    uint64_t wait = MAX(at_home, v->one_way) + v->one_way;
    if (!absent) // the lines may have moved, in a cache that grows
        expect(v, v->form == FORM_GROWING ? &v->cache->lines[slot] : line, is_new, wanted, wait);
    return wait;
}

ALWAYS_INLINE void open_for_merging(const visit *v, open_read *open, uint64_t key, uint32_t until) {
    uint64_t tag = tag_in(v, NEAR);
    open_line *line = &v->slice->open_lines[v->routes->open_lines[v->number]];
    if (line->tag == tag && (line->sectors != v->sectors) & is_ahead(line->until, v->now))
        return;
    *line = (open_line){tag, until, v->sectors};
    *open = (open_read){key, until, v->joiners};
}

// Returns the sectors that missed, or MERGED.
ALWAYS_INLINE uint32_t read_line(visit *v, uint64_t key, open_read *open) {
    if (open->key == key && (open->room > 0) & is_ahead(open->until, v->now)) {
        open->room--;
        return MERGED;
    }
    cache_line *line = enter(v, NEAR, 0);
    uint32_t missing = v->is_new ? v->sectors : v->sectors & ~(uint32_t)line->valid;
    uint64_t wait =
        v->is_new || missing ? read_missing(v, line, missing) : read_present(v, line, &missing);
    open_for_merging(v, open, key, (uint32_t)(v->now + v->hit_latency + wait));
    return missing;
}

ALWAYS_INLINE void count_read(const visit *v, const message *m, counters *counts,
                              uint32_t missing) {
    if (missing == MERGED) {
        counts->l2_merged_reads += lane_count(m->sectors);
        return;
    }
    counts->l2_read_sectors += lane_count(m->sectors);
    counts->l2_read_hits += lane_count(m->sectors & ~missing);
    if (!v->usual && v->l2->watch && m->sectors & missing)
        v->l2->watch(v->l2->watch_context, v->slice_number, m, m->sectors & missing);
}

// Never across a step, or the length of windows would matter.
ALWAYS_INLINE bool joins(const visit *v, const message *next) {
    const message *first = v->message;
    return UNLIKELY(next->line == first->line) && next->sm == first->sm && next->kind == L2_READ &&
           !(next->sectors & v->sectors) &&
           next->cycle / STEP_CYCLES == first->cycle / STEP_CYCLES &&
           (uint64_t)(next->cycle - first->cycle) < v->l2->gpu->l1.join_cycles;
}

// L1 sends misses on one line as one read if they come close together. They are joined only here,
// so that each is counted in its own row. Returns how many there were.
ALWAYS_INLINE size_t read_joined(visit *v, const message *end, counters *rows) {
    const message *first = v->message, *next = first + 1;
    uint64_t key = v->routes->read_keys[v->number], place = v->routes->open_reads[v->number];
    for (v->sectors = first->sectors; next < end && joins(v, next); next++) {
        v->sectors |= next->sectors;
        key += next->sectors * GOLDEN_RATIO;
        place = hash_below(key, OPEN_READS);
    }
    uint32_t missing = read_line(v, key, &v->slice->open_reads[place]);
    count_read(v, first, v->counts, missing);
    for (const message *m = first + 1; UNLIKELY(m < next); m++)
        count_read(v, m, &rows[m->row], missing);
    return (size_t)(next - first);
}

// The other partition's copy of what is being changed at home.
ALWAYS_INLINE void drop_copy(visit *v) {
    uint32_t slot = v->far_bit ? cache_find(v->cache, place_in(v, !home_side(v)),
                                            tag_in(v, !home_side(v)), v->form)
                               : NO_SLOT;
    if (slot != NO_SLOT) {
        v->cache->lines[slot].valid &= (uint8_t)~v->message->sectors;
        v->cache->lines[slot].dirty = 0;
        v->cache->lines[slot].flags &= (uint8_t)~LINE_PARTLY_WRITTEN;
    }
}

// Returns false if the policy kept the line out.
ALWAYS_INLINE bool write_to(visit *v, const cache_line *line) {
    if (!v->usual && line == v->absent)
        return false;
    cache_write(v->cache, (uint32_t)(line - v->cache->lines), v->l2->layout, v->message->sectors,
                v->message->word);
    return true;
}

ALWAYS_INLINE void write_line(visit *v) {
    uint32_t sectors = v->message->sectors;
    if (home_side(v) == NEAR) {
        drop_copy(v);
    } else {
        cache_line *copy = enter(v, NEAR, 0);
        write_to(v, copy);
        copy->flags |= LINE_IS_COPY;
    }
    cache_line *line = enter(v, home_side(v), v->l2->dirty_credit);
    uint32_t lacking = sectors & ~(uint32_t)(line->valid | line->dirty);
    v->counts->l2_write_sectors += lane_count(sectors);
    if (write_to(v, line))
        v->counts->l2_write_allocations += lane_count(lacking);
    else
        v->counts->dram_write_sectors += lane_count(sectors);
}

ALWAYS_INLINE void change_line(visit *v) {
    uint32_t sectors = v->message->sectors;
    drop_copy(v);
    cache_line *line = enter(v, home_side(v), 0);
    fetch(v, line, v->l2->fetched[sectors & ~(uint32_t)line->valid], 0, 0);
    v->counts->l2_atomic_sectors += lane_count(sectors);
    if (!write_to(v, line))
        v->counts->dram_write_sectors += lane_count(sectors);
}

ALWAYS_INLINE void copy_line(visit *v) {
    drop_copy(v);
    enter(v, home_side(v), 0)->valid |= v->message->sectors;
}

ALWAYS_INLINE void describe_access(visit *v, uint64_t tick) {
    const message *m = v->message;
    static const ws_kind kinds[] = {WS_LOAD, WS_STORE, WS_ATOMIC, WS_STORE};
    *v->access = (ws_access){m->line, tick, WS_NEVER, .kind = kinds[m->kind],
                             .marked = m->flags & L2_MARKED};
    if (v->l2->records_future)
        future_record(v->slice->future, m->line);
    else if (v->slice->future)
        v->access->next_use = future_next_use(v->slice->future, tick);
}

// Returns how many it served.
ALWAYS_INLINE size_t serve_next(visit *v, const message *m, const message *end, counters *rows) {
    v->message = m;
    v->credit = m->flags & L2_GOES_FIRST ? 0 : v->l2->head_start;
    cache_advance(v->cache, v->form);
    if (!v->usual)
        describe_access(v, v->cache->tick);
    if (m->kind == L2_READ)
        return read_joined(v, end, rows);
    if (m->kind == L2_WRITE)
        write_line(v);
    else if (m->kind == L2_ATOMIC)
        change_line(v);
    else
        copy_line(v);
    return 1;
}

ALWAYS_INLINE void serve_all(l2_cache *l2, uint32_t number, const message_list *messages,
                             uint64_t window_start, counters *rows, cache_form form, bool usual) {
    const gpu *g = l2->gpu;
    l2_slice *slice = &l2->slices[number];
    routes batch_routes;
    cache_line absent = {0};
    visit v = {form,
               usual,
               l2,
               slice,
               &slice->cache,
               number,
               (uint32_t)g->l2.partitions - 1,
               g->dram.latency,
               g->l2.far_latency / 2,
               g->l2.hit_latency,
               (uint32_t)g->l2.merged_reads - 1,
               .routes = &batch_routes,
               .access = &(ws_access){0},
               .absent = &absent};
    cache_warm(&slice->cache, messages->count);
    if (messages->count > OPEN_READS / 16)
        read_through(slice->open_reads, slice->open_lines + OPEN_READS);
    const message *end = messages->items + messages->count;
    for (const message *batch = messages->items; batch < end; batch += v.number) {
        size_t count = MIN(ROUTE_BATCH, (size_t)(end - batch));
        find_routes(l2, number, usual ? INDEX_HASH : l2->shape.index, batch, count, &batch_routes);
        for (v.number = 0; v.number < count;) {
            const message *m = &batch[v.number];
            v.counts = &rows[m->row];
            v.now = window_start + m->cycle;
            v.number += serve_next(&v, m, end, rows);
        }
    }
}

#define DEFINE_SERVER(name, form, usual)                                                           \
    static __attribute__((noinline)) void name(l2_cache *l2, uint32_t slice,                       \
                                               const message_list *messages,                       \
                                               uint64_t window_start, counters *rows) {            \
        serve_all(l2, slice, messages, window_start, rows, form, usual);                           \
    }

DEFINE_SERVER(serve_usual, FORM_LRU, true)
DEFINE_SERVER(serve_lru, FORM_LRU, false)
DEFINE_SERVER(serve_hooked, FORM_HOOKED, false)
DEFINE_SERVER(serve_any_ways, FORM_ANY_WAYS, false)
DEFINE_SERVER(serve_growing, FORM_GROWING, false)

void ISA(l2_serve)(l2_cache *l2, uint32_t slice, const message_list *messages,
                   uint64_t window_start, counters *rows) {
    static l2_server *const servers[] = {serve_lru, serve_hooked, serve_any_ways, serve_growing};
    cache_form form = l2->slices[slice].cache.form;
    bool usual =
        form == FORM_LRU && l2->shape.index == INDEX_HASH && !l2->records_future && !l2->watch;
    if (messages->count)
        (usual ? serve_usual : servers[form])(l2, slice, messages, window_start, rows);
}
