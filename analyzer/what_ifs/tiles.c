#include "analyzer/what_ifs/tiles.h"

#include "analyzer/lanes/banks.h"

enum { BANK_ROW_BYTES = SMEM_BANKS * BANK_BYTES, SHORTEST_ROW_BYTES = 32 };

// Each instruction's costliest request stands for all of them.
static uint64_t estimate_wavefronts(const tile *t) {
    uint64_t wavefronts = 0;
    for (size_t i = 0; i < t->sites.count; i++) {
        const site_profile *s = t->sites.items[i];
        ws_record r;
        record_buffer padded;
        record_unpack(&s->use->sample.packed, &r);
        if (t->pitch)
            pad_lanes(t, &r);
        record_pack(&r, false, &padded.packed);
        wavefronts += wavefronts_afresh(&padded.packed, s->site) * s->totals.counts.smem_requests;
    }
    return wavefronts;
}

// Padding is a multiple of the widest access, which must stay aligned.
static void try_pitch(tile *best, uint64_t pitch, uint64_t widest, uint64_t *least) {
    tile t = *best;
    t.pitch = pitch;
    if (pitch % widest || pitch < SHORTEST_ROW_BYTES)
        return;
    for (t.padding = widest; t.padding < MIN(pitch, BANK_ROW_BYTES); t.padding *= 2) {
        uint64_t wavefronts = estimate_wavefronts(&t);
        if (wavefronts < *least) {
            *least = wavefronts;
            *best = t;
        }
    }
}

// Scattered lanes conflict by chance, which no padding changes.
static void choose_padding(tile *t) {
    uint64_t widest = 1, least = estimate_wavefronts(t), tried = 0;
    for (size_t i = 0; i < t->sites.count; i++)
        widest = MAX(widest, t->sites.items[i]->site->width);
    widest = MAX(widest, BANK_BYTES);
    for (size_t i = 0; i < t->sites.count; i++) {
        const access_totals *totals = &t->sites.items[i]->totals;
        if (!excess_of(&totals->counts) || !totals->stride || totals->stride == tried ||
            main_pattern(totals) == SCATTERED)
            continue;
        tried = totals->stride;
        try_pitch(t, tried, widest, &least);
    }
    if (tried)
        try_pitch(t, BANK_ROW_BYTES, widest, &least);
}

tile_list tiles_find(const launch_profile *p) {
    tile_list tiles = {0};
    for (const site_profile *s = p->ran.items; s < p->ran.items + p->ran.count; s++) {
        if (!s->use || s->site->space != WS_SMEM || s->site->hints & WS_HINT_BULK)
            continue;
        size_t at = 0;
        while (at < tiles.count && tiles.items[at].begin != s->storage.begin)
            at++;
        if (at == tiles.count)
            VECTOR_PUSH(tiles, (tile){.begin = s->storage.begin, .end = s->storage.end});
        VECTOR_PUSH(tiles.items[at].sites, s);
    }
    for (size_t i = 0; i < tiles.count; i++)
        choose_padding(&tiles.items[i]);
    return tiles;
}

void tiles_free(tile_list *tiles) {
    for (size_t i = 0; i < tiles->count; i++)
        free(tiles->items[i].sites.items);
    free(tiles->items);
}
