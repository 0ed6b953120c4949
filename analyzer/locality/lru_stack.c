#include "analyzer/locality/lru_stack.h"

// Stamps are cheap, at 1.5 bits each, and running out of them costs a pass over the lines.
enum { STAMPS_PER_LINE = 8, FEWEST_STAMPS = 64 * TREE_WAYS };

typedef uint32_t tree_group __attribute__((vector_size(TREE_WAYS * sizeof(uint32_t)), aligned(4)));

static uint32_t dead_since(const lru_stack *s, uint32_t stamp) {
    uint32_t dead = (uint32_t)__builtin_popcountll(s->dead[stamp / 64] >> stamp % 64);
    for (uint32_t level = 0, at = stamp / 64; level < s->levels; level++, at /= TREE_WAYS)
        dead += s->dead_after[level][at];
    return dead;
}

static void kill_stamp(lru_stack *s, uint32_t stamp) {
    static const uint32_t ones_then_zeros[2 * TREE_WAYS] = {1, 1, 1, 1, 1, 1, 1, 1,
                                                            1, 1, 1, 1, 1, 1, 1, 1};
    s->dead[stamp / 64] |= UINT64_C(1) << stamp % 64;
    for (uint32_t level = 0, at = stamp / 64; level < s->levels; level++, at /= TREE_WAYS) {
        uint32_t earlier = at % TREE_WAYS;
        *(tree_group *)(s->dead_after[level] + at - earlier) +=
            *(const tree_group *)(ones_then_zeros + TREE_WAYS - earlier);
    }
}

static void free_tree(lru_stack *s) {
    free(s->dead);
    while (s->levels)
        free(s->dead_after[--s->levels]);
}

// Closes the gaps that dead stamps left, and makes room for many more.
static __attribute__((noinline)) void renumber(lru_stack *s) {
    uint32_t dead = s->now ? dead_since(s, 0) : 0;
    for (stacked_line *line = s->lines.items; dead && line < s->lines.items + s->lines.count;
         line++)
        line->stamp -= dead - dead_since(s, line->stamp);
    s->now -= dead;
    free_tree(s);
    uint64_t stamps = MAX((uint64_t)s->lines.count * STAMPS_PER_LINE, FEWEST_STAMPS);
    s->last_stamp = (uint32_t)MIN(stamps - 1, UINT32_MAX);
    size_t count = s->last_stamp / 64 + 1;
    s->dead = NEW(uint64_t, count);
    while (count > 1) {
        count = (count + TREE_WAYS - 1) / TREE_WAYS;
        s->dead_after[s->levels++] = NEW(uint32_t, count * TREE_WAYS);
    }
}

static void raise_partial(granule_needs *partial, uint8_t need) {
    for (size_t i = 0; i < GRANULES_PER_LINE; i++)
        partial->needs[i] = MAX(partial->needs[i], need);
}

stack_use lru_stack_use(lru_stack *s, uint32_t number, uint64_t own_lines) {
    if (UNLIKELY(s->now == s->last_stamp))
        renumber(s);
    stacked_line *line = &s->lines.items[number];
    uint8_t bin = NEVER_USED, need = NEVER_USED;
    if (line->stamp) {
        uint32_t distance = s->now - line->stamp - dead_since(s, line->stamp);
        kill_stamp(s, line->stamp);
        bin = distance_bin(distance);
        need = need_of(distance, own_lines);
    }
    line->stamp = ++s->now;
    sector_needs higher = (sector_needs)(line->needs > need);
    line->needs = (line->needs & higher) | (need & ~higher);
    if (UNLIKELY(line->partial))
        raise_partial(&s->partials.items[line->partial - 1], need);
    return (stack_use){line->needs, bin};
}

void lru_stack_write(lru_stack *s, uint32_t number, line_layout layout, uint32_t sectors,
                     uint32_t granules) {
    lru_stack_fill(s, number, granules == UINT32_MAX ? sectors : whole_sectors(layout, granules));
    stacked_line *line = &s->lines.items[number];
    uint32_t in_part = sectors & ~sectors_kept(line->needs, sectors, 1);
    if (!in_part)
        return;
    if (!line->partial) {
        VECTOR_PUSH(s->partials, (granule_needs){0});
        line->partial = (uint32_t)s->partials.count;
        raise_partial(&s->partials.items[line->partial - 1], NEVER_USED);
    }
    uint8_t *needs = s->partials.items[line->partial - 1].needs;
    FOR_EACH_BIT (granule, granules)
        needs[granule] = 0;
    size_t per_sector = (size_t)1 << (layout.sector_shift - layout.granule_shift);
    FOR_EACH_BIT (sector, in_part) {
        uint8_t need = 0;
        for (size_t i = 0; i < per_sector; i++)
            need = MAX(need, needs[sector * per_sector + i]);
        line->needs[sector] = MIN(line->needs[sector], need);
    }
}

sector_needs lru_stack_invalidate(lru_stack *s, uint32_t number, uint32_t sectors) {
    sector_needs before = s->lines.items[number].needs;
    FOR_EACH_BIT (sector, sectors)
        s->lines.items[number].needs[sector] = NEVER_USED;
    return before;
}

void lru_stack_clear(lru_stack *s) {
    free_tree(s);
    free(s->lines.items);
    free(s->partials.items);
    *s = (lru_stack){0};
}

uint64_t lru_stack_bytes(const lru_stack *s) {
    return VECTOR_BYTES(s->lines) + VECTOR_BYTES(s->partials) + s->last_stamp / 4;
}
