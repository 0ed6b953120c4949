// The rules see patterns and counts, and never names. They suspect freely: what is not worth
// changing drops out when its saving is known.
#include "analyzer/advice/finding.h"
#include "analyzer/what_ifs/tiles.h"

// An address is contended if it gets one in so many of an instruction's atomics, and so many.
enum { CONTENDED_ONE_IN = 50, FEWEST_CONTENDERS = 1024 };

typedef VECTOR(const site_profile *) site_list;

typedef struct {
    const launch_profile *profile;
    const counters *replayed;
    suspect_list *suspects;
    site_list group; // the sites of the next suspect
} examiner;

static void add_sites(examiner *x, suspect *s, demand *asked) {
    uint64_t most = 0;
    for (size_t i = 0; i < x->group.count; i++) {
        const site_profile *site = x->group.items[i];
        VECTOR_PUSH(s->sites, site->number);
        s->first_pc = MIN(s->first_pc, site->site->pc);
        totals_add(&s->evidence.totals, &site->totals);
        demand_add(asked, demand_of(site, x->replayed));
        // Among near equals, the first is the one to point at.
        uint64_t excess = excess_of(&site->totals.counts);
        if (i == 0 || excess > most + most / 8) {
            most = excess;
            s->evidence.site = site->site;
            s->evidence.array = site->use->array;
        }
    }
}

// Makes a suspect of the group, and empties that.
static suspect *accuse(examiner *x, fault f) {
    const gpu *g = x->profile->gpu;
    suspect s = {{.fault = f, .launch = x->profile->launch}, .first_pc = UINT64_MAX};
    demand asked = {0};
    add_sites(x, &s, &asked);
    s.cost = cost_of(g, asked);
    s.bound = s.cost - cost_of(g, ideal_demand(asked, &s.evidence.totals.counts));
    x->group.count = 0;
    VECTOR_PUSH(*x->suspects, s);
    return &x->suspects->items[x->suspects->count - 1];
}

static void examine_loops(examiner *x) {
    const launch_profile *p = x->profile;
    for (const loop *l = p->loops.items; l < p->loops.items + p->loops.count; l++) {
        if (!l->uneven)
            continue;
        for (size_t i = l->first; i < l->end; i++)
            VECTOR_PUSH(x->group, &p->ran.items[i]);
        suspect *s = accuse(x, UNEVEN_LOOP);
        s->evidence.site = p->ran.items[l->first].site;
        s->evidence.array = NO_ARRAY;
        s->evidence.trips = l->counts;
        s->bound = s->cost;
    }
}

// FAULTS if its pattern is none.
static fault global_fault(const site_profile *s) {
    if (!s->use || s->site->space != WS_GLOBAL || s->site->hints & WS_HINT_BULK ||
        !excess_of(&s->totals.counts))
        return FAULTS;
    access_pattern pattern = main_pattern(&s->totals);
    if (pattern == STRIDED || pattern == SCATTERED)
        return pattern == STRIDED ? STRIDED_ACCESS : SCATTERED_ACCESS;
    return is_misaligned(&s->totals) ? MISALIGNED_ACCESS : FAULTS;
}

// One change mends an array's layout for every access. Scattered ones each have their own cause.
static bool share_a_cure(const site_profile *a, const site_profile *b, fault f) {
    if (global_fault(b) != f || a->storage.number != b->storage.number)
        return false;
    return f != SCATTERED_ACCESS || a->site->line == b->site->line;
}

// Fields lie at fixed places within one element, and start out in the same one.
static uint32_t count_fields(const site_list *sites) {
    const site_use *first = sites->items[0]->use;
    uint32_t fields = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const site_use *use = sites->items[i]->use;
        uint64_t apart = MAX(use->lowest, first->lowest) - MIN(use->lowest, first->lowest);
        if (use->least_phase != use->most_phase || use->totals.stride != first->totals.stride ||
            apart >= use->totals.stride)
            return 0;
        size_t same = 0;
        while (sites->items[same]->use->least_phase != use->least_phase)
            same++;
        fields += same == i;
    }
    return fields;
}

// As in a stencil: moving the array would misalign the access that is aligned now.
static bool has_aligned_neighbour(const launch_profile *p, const site_profile *s) {
    for (const site_profile *n = p->ran.items; n < p->ran.items + p->ran.count; n++)
        if (n->storage.number == s->storage.number && n->site->kind == s->site->kind &&
            main_pattern(&n->totals) == CONTIGUOUS && !is_misaligned(&n->totals) &&
            2 * n->totals.counts.requests >= s->totals.counts.requests)
            return true;
    return false;
}

// Nor can a window of three elements in a row be aligned, however the array is placed.
static bool form_a_window(const site_list *sites) {
    number_map *starts = kh_init(numbers);
    for (size_t i = 0; i < sites->count; i++)
        *numbers_at(starts, sites->items[i]->use->lowest) = 1;
    bool found = false;
    for (size_t i = 0; i < sites->count; i++) {
        uint64_t start = sites->items[i]->use->lowest, width = sites->items[i]->site->width;
        found |= *numbers_at(starts, start + width) && *numbers_at(starts, start + 2 * width);
    }
    kh_destroy(numbers, starts);
    return found;
}

// 0 unless nearly every request is misaligned, as it is when the pointer or index is at fault.
static uint64_t fixed_offset(const site_profile *s, uint64_t sector) {
    const uint64_t *patterns = s->totals.patterns;
    const record *sample = &s->use->sample.packed;
    return patterns[CONTIGUOUS] * 32 < patterns[MISALIGNED] ? sample->base % sector : 0;
}

static void accuse_array(examiner *x, fault f) {
    const site_profile *first = x->group.items[0];
    uint32_t fields = f == STRIDED_ACCESS ? count_fields(&x->group) : 0;
    if (f == MISALIGNED_ACCESS &&
        (has_aligned_neighbour(x->profile, first) || form_a_window(&x->group))) {
        x->group.count = 0;
        return;
    }
    suspect *s = accuse(x, fields > 1 ? STRUCTURES : f);
    s->evidence.fields = fields;
    s->evidence.offset = fixed_offset(first, x->profile->gpu->l1.cache.sector);
}

static void examine_arrays(examiner *x) {
    const launch_profile *p = x->profile;
    bool *done = NEW(bool, p->ran.count);
    for (size_t i = 0; i < p->ran.count; i++) {
        fault f = done[i] ? FAULTS : global_fault(&p->ran.items[i]);
        if (f == FAULTS)
            continue;
        VECTOR_PUSH(x->group, &p->ran.items[i]);
        for (size_t k = i + 1; k < p->ran.count; k++) {
            if (share_a_cure(&p->ran.items[i], &p->ran.items[k], f)) {
                VECTOR_PUSH(x->group, &p->ran.items[k]);
                done[k] = true;
            }
        }
        accuse_array(x, f);
    }
    free(done);
}

// In registers, none of it would be memory traffic.
static void examine_local_memory(examiner *x) {
    const launch_profile *p = x->profile;
    uint64_t lowest = UINT64_MAX, end = 0;
    for (const site_profile *s = p->ran.items; s < p->ran.items + p->ran.count; s++) {
        if (!s->use || s->site->space != WS_LOCAL)
            continue;
        VECTOR_PUSH(x->group, s);
        lowest = MIN(lowest, s->use->lowest);
        end = MAX(end, s->use->highest + s->site->width);
    }
    if (!x->group.count)
        return;
    suspect *s = accuse(x, LOCAL_MEMORY);
    if (s->evidence.totals.patterns[SCATTERED])
        s->evidence.fault = INDEXED_LOCAL_ARRAY;
    s->evidence.local_bytes = end - lowest;
    s->bound = s->cost;
}

static bool has_conflicts(const site_profile *s) {
    return site_is_counted(s->site) && excess_of(&s->totals.counts);
}

// Lanes of a shared-memory atomic that meet at one address take turns, whatever the banks.
static bool mostly_collides(const site_profile *s) {
    return !lanes_share_words(s->site) &&
           s->totals.counts.colliding_lanes >= excess_of(&s->totals.counts);
}

static void examine_tile(examiner *x, const tile *t) {
    for (size_t i = 0; i < t->sites.count; i++)
        if (has_conflicts(t->sites.items[i]) && mostly_collides(t->sites.items[i]))
            VECTOR_PUSH(x->group, t->sites.items[i]);
    if (x->group.count)
        accuse(x, CONTENDED_ATOMIC);
    for (size_t i = 0; i < t->sites.count; i++)
        if (has_conflicts(t->sites.items[i]) && !mostly_collides(t->sites.items[i]))
            VECTOR_PUSH(x->group, t->sites.items[i]);
    if (!x->group.count)
        return;
    evidence *e = &accuse(x, t->padding ? PADDABLE_CONFLICTS : BANK_CONFLICTS)->evidence;
    e->pitch = t->pitch;
    e->padding = t->padding;
}

// Operations on one address follow each other at L2, at best one a cycle, while all else goes on.
// So they cost only the time by which they outlast the rest of the launch.
static void examine_atomics(examiner *x) {
    const launch_profile *p = x->profile;
    demand all = {0};
    for (const site_profile *s = p->ran.items; s < p->ran.items + p->ran.count; s++)
        demand_add(&all, demand_of(s, x->replayed));
    for (const site_profile *s = p->ran.items; s < p->ran.items + p->ran.count; s++) {
        uint64_t busiest = s->totals.busiest_address;
        double overtime = (double)busiest - cost_of(p->gpu, all);
        if (busiest < FEWEST_CONTENDERS || overtime <= 0 ||
            busiest * CONTENDED_ONE_IN < s->totals.counts.atomic_lanes)
            continue;
        VECTOR_PUSH(x->group, s);
        suspect *contended = accuse(x, CONTENDED_ATOMIC);
        contended->bound = contended->overtime = overtime;
    }
}

void find_suspects(const launch_profile *p, const counters *replayed, suspect_list *suspects) {
    examiner x = {p, replayed, .suspects = suspects};
    examine_loops(&x);
    examine_arrays(&x);
    examine_local_memory(&x);
    examine_atomics(&x);
    tile_list tiles = tiles_find(p);
    for (size_t i = 0; i < tiles.count; i++)
        examine_tile(&x, &tiles.items[i]);
    tiles_free(&tiles);
    free(x.group.items);
}
