// What L2 does with a message. Compiled for each instruction set.
//
// L2 is write-back, and a write allocates without reading. With two partitions, each line has a
// home in one, which alone talks to DRAM; an SM of the other keeps a copy in its own.
#include "analyzer/l2.h"

enum { HOME_STRIPE_SHIFT = 12 };

typedef struct {
    const l2_cache *l2;
    l2_slice *slice;
    uint32_t slice_number;
    const message *message;
    cache_place place;
    ws_access access;
    counters *counts;
    bool watched; // the observer has heard of this message
} visit;

ALWAYS_INLINE uint32_t home_of(const l2_cache *l2, uint64_t line) {
    uint64_t stripe = line << l2->layout.line_shift >> HOME_STRIPE_SHIFT;
    return (uint32_t)(stripe * 0xbf58476d1ce4e5b9 >> 63) & (uint32_t)(l2->gpu->l2.partitions - 1);
}

ALWAYS_INLINE uint32_t partition_of_sm(const l2_cache *l2, uint32_t sm) {
    return sm / 2 & (uint32_t)(l2->gpu->l2.partitions - 1);
}

// Returns the line's slot in the partition, or NO_SLOT if the policy keeps it out.
ALWAYS_INLINE uint32_t enter(visit *v, cache *c, bool plain) {
    const message *m = v->message;
    cache_change change = {.missed = true};
    uint32_t slot = NO_SLOT;
    c->tick = v->slice->tick;
    if (plain ||
        !(m->kind == L2_READ && c->policy->skips && c->policy->skips(c->state, &v->access)))
        slot = cache_use(c, v->place, m->line, &v->access, true, &change, plain);
    // With ECC, a sector that was written only in part is read before it is written back.
    v->counts->dram_write_sectors += lane_count(change.victim.dirty);
    v->counts->dram_read_sectors += lane_count(change.victim.dirty & ~change.victim.valid & 0xff);
    if (!plain && slot != NO_SLOT && c->policy->flags & WS_ALWAYS_HITS)
        c->lines[slot].valid = UINT8_MAX;
    if (!plain && v->l2->watch && !v->watched) {
        v->watched = true;
        uint32_t hits = slot == NO_SLOT ? 0 : c->lines[slot].valid & m->sectors;
        v->l2->watch(v->l2->watch_context, v->slice_number, &(l2_outcome){m, hits, change});
    }
    return slot;
}

// Makes `sectors` valid in the line's home. Returns its slot, and which of them were missing.
ALWAYS_INLINE uint32_t read_home(visit *v, cache *home, uint32_t sectors, uint32_t *missing,
                                 bool plain) {
    uint32_t slot = enter(v, home, plain);
    cache_line absent = {0}, *line = plain || slot != NO_SLOT ? &home->lines[slot] : &absent;
    *missing = sectors & ~line->valid;
    uint32_t fetched = v->l2->fetched[*missing] & ~(uint32_t)line->valid;
    v->counts->dram_read_sectors += lane_count(fetched);
    line->valid |= (uint8_t)fetched;
    return slot;
}

ALWAYS_INLINE void read_line(visit *v, cache *near, cache *home, bool plain) {
    uint32_t sectors = v->message->sectors, missing = sectors, missing_at_home = 0;
    if (near == home) {
        read_home(v, home, sectors, &missing, plain);
    } else {
        uint32_t slot = enter(v, near, plain);
        if (plain || slot != NO_SLOT) {
            missing &= ~(uint32_t)near->lines[slot].valid;
            near->lines[slot].valid |= (uint8_t)missing;
        }
        if (missing)
            read_home(v, home, missing, &missing_at_home, plain);
    }
    v->counts->l2_read_sectors += lane_count(sectors);
    v->counts->l2_read_hits += lane_count(sectors & ~missing);
}

ALWAYS_INLINE void write_line(visit *v, cache *near, cache *home, bool plain) {
    const message *m = v->message;
    if (near != home) {
        uint32_t slot = enter(v, near, plain);
        if (plain || slot != NO_SLOT)
            near->lines[slot].valid |= (uint8_t)whole_sectors(v->l2->layout, m->word);
    }
    uint32_t slot = enter(v, home, plain);
    v->counts->l2_write_sectors += lane_count(m->sectors);
    if (!plain && slot == NO_SLOT) {
        v->counts->dram_write_sectors += lane_count(m->sectors);
        return;
    }
    uint32_t present = home->lines[slot].valid | home->lines[slot].dirty;
    v->counts->l2_write_allocations += lane_count(m->sectors & ~present);
    cache_write(home, slot, v->l2->layout, m->sectors, m->word);
}

ALWAYS_INLINE void change_line(visit *v, cache *home, bool plain) {
    const message *m = v->message;
    uint32_t missing = 0, slot = read_home(v, home, m->sectors, &missing, plain);
    v->counts->l2_atomic_sectors += lane_count(m->sectors);
    if (plain || slot != NO_SLOT)
        cache_write(home, slot, v->l2->layout, m->sectors, m->word);
    else
        v->counts->dram_write_sectors += lane_count(m->sectors);
}

ALWAYS_INLINE void copy_line(visit *v, cache *home, bool plain) {
    uint32_t slot = enter(v, home, plain);
    if (plain || slot != NO_SLOT)
        home->lines[slot].valid |= v->message->sectors;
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
                             counters *rows, bool plain) {
    l2_slice *slice = &l2->slices[number];
    visit v = {.l2 = l2, .slice = slice, .slice_number = number};
    for (size_t i = 0; i < messages->count; i++) {
        const message *m = v.message = &messages->items[i];
        v.place = place_in_slice(l2, number, m->line);
        v.counts = &rows[m->row];
        slice->tick++;
        if (!plain)
            describe_access(&v);
        cache *home = &slice->partitions[home_of(l2, m->line)];
        cache *near = &slice->partitions[partition_of_sm(l2, m->sm)];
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
    (void)window_start;
    if (l2->plain && !l2->watch)
        serve_all(l2, slice, messages, rows, true);
    else
        serve_all(l2, slice, messages, rows, false);
}
