// A wavefront moves one word from each bank. Lanes in the same word share it, except in most
// atomics. Wide accesses are served a half or a quarter of the warp at a time.
#include "analyzer/lanes/banks.h"

// Whether each active lane has its partner inactive or at the same address.
static bool pairs_up(const ws_record *r, uint64_t partner_bit) {
    FOR_EACH_BIT (lane, r->mask)
        if (r->mask >> (lane ^ partner_bit) & 1 &&
            r->address[lane] != r->address[lane ^ partner_bit])
            return false;
    return true;
}

static uint32_t group_lanes(const ws_record *r, const ws_site *site) {
    uint32_t lanes = site->width <= 4 ? 32 : site->width <= 8 ? 16 : 8;
    bool may_merge = lanes < WS_LANES && site->kind == WS_LOAD && !(site->hints & WS_HINT_MATRIX);
    return may_merge && (pairs_up(r, 1) || pairs_up(r, 2)) ? 2 * lanes : lanes;
}

static uint32_t lanes_of_group(uint32_t mask, uint32_t first, uint32_t lanes) {
    return mask & UINT32_MAX >> (WS_LANES - lanes) << first;
}

static uint64_t word_of(const ws_record *r, uint64_t lane) {
    return r->address[lane] / BANK_BYTES;
}

static bool has_word(const ws_record *r, uint32_t lanes, uint64_t word) {
    FOR_EACH_BIT (lane, lanes)
        if (word_of(r, lane) == word)
            return true;
    return false;
}

// A lane's other words fall in the banks beside its first, and conflict only where that does.
static uint32_t deepest_bank(const ws_record *r, uint32_t lanes, bool words_are_shared) {
    uint32_t banks = 0;
    FOR_EACH_BIT (lane, lanes)
        banks |= 1U << word_of(r, lane) % SMEM_BANKS;
    if (lane_count(banks) == lane_count(lanes))
        return lanes != 0;
    // A bit for each row that a bank may have been asked for saves most searches.
    uint32_t takers[SMEM_BANKS] = {0}, rows[SMEM_BANKS] = {0}, deepest = 0;
    FOR_EACH_BIT (lane, lanes) {
        uint64_t word = word_of(r, lane), bank = word % SMEM_BANKS;
        uint32_t row = (uint32_t)words_are_shared << word / SMEM_BANKS % 32;
        if (rows[bank] & row && has_word(r, takers[bank], word))
            continue;
        rows[bank] |= row;
        takers[bank] |= 1U << lane;
        deepest = MAX(deepest, lane_count(takers[bank]));
    }
    return deepest;
}

uint32_t wavefronts_afresh(const record *packed, const ws_site *site) {
    ws_record r;
    record_unpack(packed, &r);
    uint32_t lanes = group_lanes(&r, site), wavefronts = 0;
    for (uint32_t first = 0; first < WS_LANES; first += lanes)
        wavefronts +=
            deepest_bank(&r, lanes_of_group(r.mask, first, lanes), lanes_share_words(site));
    return wavefronts;
}

uint32_t ideal_wavefronts(const record *packed, const ws_site *site) {
    if (site->width <= BANK_BYTES)
        return 1;
    ws_record r;
    record_unpack(packed, &r);
    uint32_t lanes = group_lanes(&r, site), groups = 0;
    for (uint32_t first = 0; first < WS_LANES; first += lanes)
        groups += lanes_of_group(r.mask, first, lanes) != 0;
    return groups;
}
