#include "analyzer/caches/cache_wide.h"

// Neighbouring lines are used together, so they get neighbouring buckets.
static inline khint_t hash_line(uint64_t line) {
    enum { TOGETHER = 4 };
    return hash_number(line / TOGETHER) * TOGETHER + line % TOGETHER;
}

HASH_MAP(slots, uint64_t, uint32_t, hash_line, kh_int64_hash_equal) // NOLINT: inside khash

// In a set's tree, node 1 is the root, node n plays 2n against 2n + 1, and way i is node ways + i.
struct wide_index {
    khash_t(slots) * map;
    uint32_t ways;
    uint32_t *winners;
};

static uint32_t *tree_of(const wide_index *w, uint32_t set) {
    return w->winners + (size_t)set * 2 * w->ways;
}

static uint32_t winner(const uint64_t *ranks, uint32_t a, uint32_t b) {
    return ranks[a] < ranks[b] || (ranks[a] == ranks[b] && a < b) ? a : b;
}

wide_index *wide_new(uint32_t sets, uint32_t ways) {
    wide_index *w = NEW(wide_index, 1);
    *w = (wide_index){kh_init(slots), ways, NEW(uint32_t, (size_t)sets * 2 * ways)};
    for (uint32_t set = 0; set < sets; set++) {
        uint32_t *tree = tree_of(w, set);
        for (size_t node = 2 * (size_t)ways; --node;)
            tree[node] =
                node >= ways ? (uint32_t)node - ways : MIN(tree[2 * node], tree[2 * node + 1]);
    }
    return w;
}

void wide_free(wide_index *w) {
    if (!w)
        return;
    kh_destroy(slots, w->map);
    free(w->winners);
    free(w);
}

uint64_t wide_map_bytes(const wide_index *w) {
    return MAP_BYTES(w->map);
}

void wide_prefetch(const wide_index *w, uint64_t line) {
    MAP_PREFETCH(w->map, hash_line(line));
}

uint32_t wide_find(const wide_index *w, uint64_t line) {
    khint_t at = kh_get(slots, w->map, line);
    return at == kh_end(w->map) ? UINT32_MAX : kh_val(w->map, at);
}

void wide_replace(wide_index *w, const uint64_t *evicted, uint64_t line, uint32_t slot) {
    if (evicted)
        kh_del(slots, w->map, kh_get(slots, w->map, *evicted));
    wide_find_or_add(w, line, slot);
}

uint32_t wide_find_or_add(wide_index *w, uint64_t line, uint32_t slot) {
    enum { FIRST_BUCKETS = 1 << 10, FEW_BUCKETS = 1 << 16 };
    // Doubling a small map over and over costs as much as using it.
    khint_t buckets = kh_n_buckets(w->map);
    if (!w->ways && kh_size(w->map) >= w->map->upper_bound && buckets < FEW_BUCKETS)
        kh_resize(slots, w->map, MAX(4 * buckets, FIRST_BUCKETS));
    int added = 0;
    khint_t at = kh_put(slots, w->map, line, &added);
    if (added)
        kh_val(w->map, at) = slot;
    return kh_val(w->map, at);
}

uint32_t wide_count(const wide_index *w) {
    return kh_size(w->map);
}

void wide_clear(wide_index *w) {
    kh_clear(slots, w->map);
}

void wide_reorder(wide_index *w, uint32_t set, const uint64_t *ranks, uint32_t changed_way) {
    uint32_t *tree = tree_of(w, set);
    for (size_t node = ((size_t)w->ways + changed_way) / 2; node; node /= 2) {
        uint32_t before = tree[node];
        tree[node] = winner(ranks, tree[2 * node], tree[2 * node + 1]);
        if (tree[node] == before && before != changed_way)
            break;
    }
}

uint32_t wide_lowest(const wide_index *w, uint32_t set, const uint64_t *ranks, ws_ways among) {
    const uint32_t *tree = tree_of(w, set);
    if (among.end - among.first == w->ways)
        return tree[1];
    uint32_t lowest = among.first;
    for (size_t left = w->ways + among.first, right = w->ways + among.end; left < right;
         left /= 2, right /= 2) {
        if (left % 2)
            lowest = winner(ranks, lowest, tree[left++]);
        if (right % 2)
            lowest = winner(ranks, lowest, tree[--right]);
    }
    return lowest;
}
