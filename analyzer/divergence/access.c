#include "analyzer/divergence/access.h"

enum { FEWEST_STRIDED_LANES = 4 }; // fewer fit some stride by chance

// A request's active lanes, in order.
typedef struct {
    const uint64_t *addresses;
    uint32_t count, mask, width;
} lane_list;

// Lanes that follow one another at one step.
typedef struct {
    uint32_t count;
    uint64_t start_bits; // of every run's first address, or-ed together
} lane_runs;

describer *describer_new(const gpu *g) {
    describer *d = NEW(describer, 1);
    d->coalescer = coalescer_new(line_layout_of(g->l1.cache.line, g->l1.cache.sector));
    return d;
}

void describer_free(describer *d) {
    coalescer_free(d->coalescer);
    free(d);
}

static uint32_t distinct_addresses(const lane_list *l) {
    enum { SLOT_BITS = 7, SLOTS = 1 << SLOT_BITS };
    uint8_t slots[SLOTS] = {0}; // a lane's position, from 1
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < l->count; i++) {
        size_t at = l->addresses[i] * GOLDEN_RATIO >> (64 - SLOT_BITS);
        while (slots[at] && l->addresses[slots[at] - 1] != l->addresses[i])
            at = (at + 1) % SLOTS;
        distinct += !slots[at];
        slots[at] = (uint8_t)(i + 1);
    }
    return distinct;
}

// The step between neighbouring lanes, if most have the same; found by majority vote.
static int64_t usual_step(const lane_list *l) {
    uint64_t step = l->width;
    uint32_t lead = 0, rest = l->mask;
    for (uint32_t i = 1; i < l->count; i++, rest &= rest - 1) {
        if (!(rest & (rest & -rest) << 1))
            continue;
        uint64_t next = l->addresses[i] - l->addresses[i - 1];
        step = lead ? step : next;
        lead += next == step ? 1 : -1U;
    }
    return (int64_t)step;
}

// An inactive lane does not break a run, and the first run starts where lane 0 would be.
static lane_runs runs_at(const lane_list *l, int64_t step) {
    lane_runs runs = {0};
    uint64_t origin = 0, end = step < 0 ? l->width : 0;
    const uint64_t *address = l->addresses;
    FOR_EACH_BIT (lane, l->mask) {
        uint64_t own = *address - lane * (uint64_t)step;
        bool starts = !runs.count || own != origin;
        runs.start_bits |= starts ? (runs.count ? *address : own) + end : 0;
        runs.count += starts;
        origin = own;
        address++;
    }
    return runs;
}

// `unit` is the sector, or 0 where alignment does not matter.
static access_pattern pattern_of(const record *r, const lane_list *l, uint64_t unit,
                                 access_facts *f) {
    const access_counts *c = &f->counts;
    uint64_t span = f->below + f->above;
    bool wasteful = c->sectors > c->ideal_sectors || c->wavefronts > c->ideal_wavefronts;
    if (!span)
        return l->count == 1 ? ONE_LANE : BROADCAST;
    if (span + l->width <= c->bytes)
        return wasteful && unit && (r->listed || r->base % unit) ? MISALIGNED : CONTIGUOUS;
    int64_t step = r->listed ? usual_step(l) : r->lane_stride;
    lane_runs runs = runs_at(l, step);
    if (r->listed && runs.count > (l->count + 1) / 2)
        return SCATTERED;
    f->stride = (uint64_t)llabs(step);
    if (f->stride > l->width)
        return l->count >= FEWEST_STRIDED_LANES ? STRIDED : SCATTERED;
    if (!wasteful)
        return step ? CONTIGUOUS : BROADCAST;
    if (step && unit && (runs.count == 1 || c->bytes >= runs.count * unit))
        return runs.start_bits % unit ? MISALIGNED : CONTIGUOUS;
    f->stride = (uint64_t)llabs(r->row_stride); // rows too short to fill a sector
    return f->stride > l->width ? STRIDED : SCATTERED;
}

static void count_sectors(describer *d, const record *r, const ws_site *site, const lane_list *l,
                          access_counts *c) {
    coalescer *merger = d->coalescer;
    line_layout layout = merger->layout;
    c->lines = coalesce(merger, r, site, site->space == WS_LOCAL ? local_origin(0, 0) : 0);
    uint64_t granules = 0, asked = (uint64_t)l->count * l->width;
    for (uint32_t i = 0; i < c->lines; i++) {
        c->sectors += lane_count(merger->lines[i].sectors);
        granules += lane_count(merger->lines[i].granules);
    }
    c->requests = 1;
    c->lanes = l->count;
    c->ideal_sectors = MIN(c->sectors, ((asked - 1) >> layout.sector_shift) + 1);
    c->ideal_lines = MIN(c->lines, ((asked - 1) >> layout.line_shift) + 1);
    c->bytes = MIN(asked, granules << layout.granule_shift);
    if (site->space == WS_GLOBAL && l->width >> layout.granule_shift == 0)
        c->bytes = MIN(c->bytes, (uint64_t)distinct_addresses(l) * l->width);
}

static void count_wavefronts(const record *r, const ws_site *site, const lane_list *l,
                             access_counts *c) {
    c->smem_requests = 1;
    c->smem_lanes = l->count;
    c->wavefronts = wavefronts_afresh(r, site);
    c->ideal_wavefronts = ideal_wavefronts(r, site);
}

void describe_afresh(describer *d, const record *r, const ws_site *site, access_facts *f) {
    uint64_t scratch[WS_LANES] = {0};
    lane_list l = {record_addresses(r, scratch), lane_count(r->mask), r->mask, site->width};
    uint64_t lowest = l.addresses[0], highest = lowest;
    for (uint32_t i = 1; i < l.count; i++) {
        lowest = MIN(lowest, l.addresses[i]);
        highest = MAX(highest, l.addresses[i]);
    }
    *f = (access_facts){.below = l.addresses[0] - lowest, .above = highest - l.addresses[0]};
    if (site->space == WS_SMEM)
        count_wavefronts(r, site, &l, &f->counts);
    else
        count_sectors(d, r, site, &l, &f->counts);
    if (site->kind == WS_ATOMIC) {
        f->counts.atomic_lanes = l.count;
        f->counts.colliding_lanes = l.count - distinct_addresses(&l);
    }
    uint64_t unit = site->space == WS_GLOBAL ? UINT64_C(1) << d->coalescer->layout.sector_shift : 0;
    if (site->space == WS_LOCAL && l.count > 1) // interleaved: one offset is a word of each lane
        f->pattern = lowest == highest ? CONTIGUOUS : SCATTERED;
    else
        f->pattern = pattern_of(r, &l, unit, f);
}
