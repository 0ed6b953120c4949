// What L2 does with a message. Compiled for each instruction set.
//
// L2 is write-back, and a write allocates without reading. With two partitions, each line has a
// home in one, which alone talks to DRAM; an SM of the other keeps a copy in its own. A write
// updates the writer's partition and the home, and an atomic only the home. Equal reads from one
// GPC merge while the first is being served. bench/hardware/probes/ has the evidence for each.
#include "analyzer/l2.h"

enum { HOME_STRIPE_SHIFT = 12 };
enum { LINE_IS_COPY = 1 }; // what was written to it was also written at home

typedef struct {
    const l2_cache *l2;
    l2_slice *slice;
    uint32_t slice_number;
    const message *message;
    uint64_t now;
    cache_line absent;
    cache_place place;
    ws_access access;
    counters *counts;
    bool watched; // the observer has heard of this message
} visit;

ALWAYS_INLINE uint32_t home_of(const l2_cache *l2, uint64_t line) {
    uint64_t stripe = line << l2->layout.line_shift >> HOME_STRIPE_SHIFT;
    return (uint32_t)(stripe * 0xbf58476d1ce4e5b9 >> 63) & (uint32_t)(l2->gpu->l2.partitions - 1);
}

// Returns the line's slot in the partition, or NO_SLOT if the policy keeps it out.
ALWAYS_INLINE uint32_t enter(visit *v, cache *c, bool plain) {
    const message *m = v->message;
    cache_change change = {.missed = true};
    uint32_t slot = NO_SLOT;
    c->tick = v->slice->tick + (m->goes_first ? 0 : v->l2->head_start);
    if (plain ||
        !(m->kind == L2_READ && c->policy->skips && c->policy->skips(c->state, &v->access)))
        slot = cache_use(c, v->place, m->line, &v->access, true, &change, plain);
    // With ECC, a sector that was written only in part is read before it is written back.
    uint32_t dirty = change.victim.flags & LINE_IS_COPY ? 0 : change.victim.dirty;
    v->counts->dram_write_sectors += lane_count(dirty);
    v->counts->dram_read_sectors += lane_count(dirty & ~(uint32_t)change.victim.valid);
    if (!plain && slot != NO_SLOT && c->policy->flags & WS_ALWAYS_HITS)
        c->lines[slot].valid = UINT8_MAX;
    if (!plain && v->l2->watch && !v->watched) {
        v->watched = true;
        uint32_t hits = slot == NO_SLOT ? 0 : c->lines[slot].valid & m->sectors;
        v->l2->watch(v->l2->watch_context, v->slice_number, &(l2_outcome){m, hits, change});
    }
    return slot;
}

// Stands in for a line that the policy kept out.
ALWAYS_INLINE cache_line *line_at(visit *v, cache *c, uint32_t slot, bool plain) {
    if (plain || slot != NO_SLOT)
        return &c->lines[slot];
    v->absent = (cache_line){0};
    return &v->absent;
}

// Cycles until the line has those of `sectors` that are on their way.
ALWAYS_INLINE uint64_t wait_for(const visit *v, const cache_line *line, uint32_t sectors) {
    return line_pending(line, v->now) & sectors ? line->ready - (uint32_t)v->now : 0;
}

// Makes `sectors` valid in a line of its home, for a request that gets there after `delay`.
ALWAYS_INLINE void fetch(visit *v, cache_line *line, uint32_t sectors, uint64_t delay) {
    uint32_t fetched = sectors & ~(uint32_t)line->valid;
    v->counts->dram_read_sectors += lane_count(fetched);
    if (fetched)
        line_expect(line, fetched, v->now, v->now + delay + v->l2->gpu->dram.latency);
}

ALWAYS_INLINE uint32_t wanted_with(const visit *v, uint32_t missing) {
    if (UNLIKELY(v->message->whole_line) && missing && v->l2->gpu->l2.hints)
        return whole_sectors(v->l2->layout, UINT32_MAX);
    return v->l2->fetched[missing];
}

// These two count the read's hits, and return how much longer than a hit it takes.

ALWAYS_INLINE uint64_t read_at_home(visit *v, cache *home, bool plain) {
    uint32_t sectors = v->message->sectors;
    cache_line *line = line_at(v, home, enter(v, home, plain), plain);
    uint32_t missing = sectors & ~(uint32_t)line->valid;
    fetch(v, line, wanted_with(v, missing), 0);
    // A sector on its way is a hit, unless this read overtook the far one that asked for it.
    uint64_t latency = v->l2->gpu->dram.latency;
    if (UNLIKELY(wait_for(v, line, sectors) > latency)) {
        missing = sectors & line->pending;
        line->ready = (uint32_t)(v->now + latency);
    }
    v->counts->l2_read_hits += lane_count(sectors & ~missing);
    return wait_for(v, line, sectors);
}

ALWAYS_INLINE uint64_t read_from_afar(visit *v, cache *near, cache *home, bool plain) {
    uint32_t sectors = v->message->sectors;
    cache_line *copy = line_at(v, near, enter(v, near, plain), plain);
    uint32_t missing = sectors & ~(uint32_t)copy->valid;
    v->counts->l2_read_hits += lane_count(sectors & ~missing);
    if (missing) {
        uint64_t one_way = v->l2->gpu->l2.far_latency / 2;
        uint32_t wanted = wanted_with(v, missing) & ~(uint32_t)copy->valid;
        cache_line *line = line_at(v, home, enter(v, home, plain), plain);
        fetch(v, line, wanted, one_way);
        uint64_t at_home = wait_for(v, line, wanted);
        line_expect(copy, wanted, v->now, v->now + MAX(at_home, one_way) + one_way);
    }
    return wait_for(v, copy, sectors);
}

ALWAYS_INLINE void read_line(visit *v, cache *near, cache *home, bool plain) {
    const message *m = v->message;
    const gpu *g = v->l2->gpu;
    uint64_t key = m->line + ((uint64_t)v->l2->gpc_of_sm[m->sm] << 8 | m->sectors) * GOLDEN_RATIO;
    open_read *open = &v->slice->open_reads[hash_below(key, OPEN_READS)];
    if (open->key == key && open->room && is_ahead(open->until, v->now)) {
        open->room--;
        v->counts->l2_merged_reads += lane_count(m->sectors);
        return;
    }
    v->counts->l2_read_sectors += lane_count(m->sectors);
    uint64_t wait =
        near == home ? read_at_home(v, home, plain) : read_from_afar(v, near, home, plain);
    *open = (open_read){key, (uint32_t)(v->now + g->l2.hit_latency + wait),
                        (uint32_t)g->l2.merged_reads - 1};
}

// The other partition's copy of what is being changed at home.
ALWAYS_INLINE void drop_copy(visit *v, const cache *home, bool plain) {
    cache *far = &v->slice->partitions[home == v->slice->partitions];
    uint32_t slot = far->used ? cache_find(far, v->place, v->message->line, plain) : NO_SLOT;
    if (slot != NO_SLOT) {
        far->lines[slot].valid &= (uint8_t)~v->message->sectors;
        far->lines[slot].dirty = 0;
    }
}

ALWAYS_INLINE void write_line(visit *v, cache *near, cache *home, bool plain) {
    const message *m = v->message;
    uint32_t slot = NO_SLOT;
    if (near == home) {
        drop_copy(v, home, plain);
    } else if ((slot = enter(v, near, plain)) != NO_SLOT) {
        cache_write(near, slot, v->l2->layout, m->sectors, m->word);
        near->lines[slot].flags = LINE_IS_COPY;
    }
    slot = enter(v, home, plain);
    v->counts->l2_write_sectors += lane_count(m->sectors);
    if (!plain && slot == NO_SLOT) {
        v->counts->dram_write_sectors += lane_count(m->sectors);
        return;
    }
    uint32_t present = home->lines[slot].valid | home->lines[slot].dirty;
    v->counts->l2_write_allocations += lane_count(m->sectors & ~present);
    cache_write(home, slot, v->l2->layout, m->sectors, m->word);
    if (v->l2->dirty_credit)
        home->ranks[slot] += v->l2->dirty_credit;
}

ALWAYS_INLINE void change_line(visit *v, cache *home, bool plain) {
    const message *m = v->message;
    drop_copy(v, home, plain);
    uint32_t slot = enter(v, home, plain);
    cache_line *line = line_at(v, home, slot, plain);
    fetch(v, line, v->l2->fetched[m->sectors & ~line->valid], 0);
    v->counts->l2_atomic_sectors += lane_count(m->sectors);
    if (plain || slot != NO_SLOT)
        cache_write(home, slot, v->l2->layout, m->sectors, m->word);
    else
        v->counts->dram_write_sectors += lane_count(m->sectors);
}

ALWAYS_INLINE void copy_line(visit *v, cache *home, bool plain) {
    drop_copy(v, home, plain);
    line_at(v, home, enter(v, home, plain), plain)->valid |= v->message->sectors;
}

ALWAYS_INLINE void describe_access(visit *v) {
    const message *m = v->message;
    static const ws_kind kinds[] = {WS_LOAD, WS_STORE, WS_ATOMIC, WS_STORE};
    v->access = (ws_access){m->line,      v->slice->tick, WS_NEVER,
                            v->place.set, kinds[m->kind], .marked = m->marked};
    v->watched = false;
    if (v->l2->records_future)
        future_record(v->slice->future, m->line);
    else if (v->slice->future)
        v->access.next_use = future_next_use(v->slice->future, v->slice->tick);
}

ALWAYS_INLINE cache_place place_in_slice(const l2_cache *l2, uint32_t slice, uint64_t line) {
    cache_place place = cache_locate(l2->shape, line);
    place.set -= slice * l2->slice_sets;
    return place;
}

ALWAYS_INLINE void serve_all(l2_cache *l2, uint32_t number, const message_list *messages,
                             uint64_t window_start, counters *rows, bool plain) {
    l2_slice *slice = &l2->slices[number];
    visit v = {.l2 = l2, .slice = slice, .slice_number = number};
    for (size_t i = 0; i < messages->count; i++) {
        const message *m = v.message = &messages->items[i];
        v.place = place_in_slice(l2, number, m->line);
        v.counts = &rows[m->row];
        v.now = window_start + m->cycle;
        slice->tick++;
        if (!plain)
            describe_access(&v);
        cache *home = &slice->partitions[home_of(l2, m->line)];
        cache *near = &slice->partitions[l2->partition_of_sm[m->sm]];
        if (m->kind == L2_READ)
            read_line(&v, near, home, plain);
        else if (m->kind == L2_WRITE)
            write_line(&v, near, home, plain);
        else if (m->kind == L2_ATOMIC)
            change_line(&v, home, plain);
        else
            copy_line(&v, home, plain);
    }
}

void ISA(l2_serve)(l2_cache *l2, uint32_t slice, const message_list *messages,
                   uint64_t window_start, counters *rows) {
    if (l2->plain && !l2->watch)
        serve_all(l2, slice, messages, window_start, rows, true);
    else
        serve_all(l2, slice, messages, window_start, rows, false);
}
