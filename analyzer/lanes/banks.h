// The passes, or wavefronts, that a shared-memory request takes through the 32 banks.
#pragma once

#include "analyzer/lanes/shape_memo.h"

enum { SMEM_BANKS = 32, BANK_BYTES = 4 };

// For one thread. All zeros is an empty one.
typedef struct {
    struct {
        shape_key key;
        uint32_t wavefronts;
    } shapes[MEMO_SHAPES];
} wavefront_memo;

// An atomic's lanes take turns at a word, unless it only counts them.
static inline bool lanes_share_words(const ws_site *site) {
    return site->kind != WS_ATOMIC || (site->opcode && strstr(site->opcode, ".POPC.INC"));
}

// All that a site adds to a record's shape, apart from its width. Three bits.
ALWAYS_INLINE uint64_t bank_variety(const ws_site *site) {
    bool special = site->kind == WS_ATOMIC ? lanes_share_words(site) : site->hints & WS_HINT_MATRIX;
    return site->kind | (special ? 4 : 0);
}

uint32_t wavefronts_afresh(const record *r, const ws_site *site);
// What the same lanes would take with no conflict.
uint32_t ideal_wavefronts(const record *r, const ws_site *site);

ALWAYS_INLINE uint32_t smem_wavefronts(wavefront_memo *memo, const record *r, const ws_site *site) {
    if (r->listed)
        return wavefronts_afresh(r, site);
    // Moving every lane by whole words only renames the banks.
    shape_key key = shape_key_of(r, site->width, bank_variety(site), r->base % BANK_BYTES);
    size_t slot = shape_slot(key);
    if (UNLIKELY(!shape_keys_equal(memo->shapes[slot].key, key))) {
        memo->shapes[slot].key = key;
        memo->shapes[slot].wavefronts = wavefronts_afresh(r, site);
    }
    return memo->shapes[slot].wavefronts;
}
