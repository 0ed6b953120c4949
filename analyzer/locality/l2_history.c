#include "analyzer/locality/l2_history.h"

enum { STEPS = WINDOW_CYCLES / STEP_CYCLES, LINES_AHEAD = 8 };

// Into the merge queue's own order, but across its shards.
static void merge(const merge_queue *queue, message_list *merged) {
    size_t places[STEPS + 1] = {0};
    const sm_messages *end = queue->sms + queue->sm_count;
    for (const sm_messages *sm = queue->sms; sm < end; sm++)
        for (size_t i = 0; i < sm->log.count; i++)
            places[sm->log.items[i].cycle / STEP_CYCLES + 1]++;
    for (size_t step = 0; step < STEPS; step++)
        places[step + 1] += places[step];
    merged->count = 0;
    VECTOR_RESERVE(*merged, places[STEPS]);
    merged->count = places[STEPS];
    for (const sm_messages *sm = queue->sms; sm < end; sm++)
        for (size_t i = 0; i < sm->log.count; i++)
            merged->items[places[sm->log.items[i].cycle / STEP_CYCLES]++] = sm->log.items[i];
}

// DRAM gives `together` sectors at a time. A neighbour of a sector that is read is then in every
// cache, unless the sector itself was more recent, from a write, and hit where the neighbour is
// not.
static uint32_t with_neighbours(uint32_t sectors, sector_needs needs, uint32_t together) {
    uint32_t filled = sectors;
    FOR_EACH_BIT (sector, together > 1 ? sectors : 0) {
        uint64_t first = sector & ~(together - 1);
        filled |= sectors_kept(needs, bit_span(first, first + together - 1),
                               (uint8_t)(needs[sector] + 1));
    }
    return filled;
}

void l2_history_add(l2_history *h, const merge_queue *queue, l2_read_visitor *visit,
                    void *context) {
    const gpu_level *level = &h->gpu->l2.cache;
    line_layout layout = line_layout_of(level->line, level->sector);
    uint32_t together = (uint32_t)(MIN(h->gpu->dram.fetch, level->line) / level->sector);
    uint64_t own_lines = l2_own_lines(h->gpu);
    merge(queue, &h->merged);
    message *begin = h->merged.items, *end = begin + h->merged.count;
    for (message *m = begin; m < end; m++)
        m->row = line_index_of(&h->index, m->line);
    VECTOR_COVER(h->stack.lines, h->index.lines.count);
    for (const message *m = begin; m < end; m++) {
        if (end - m > LINES_AHEAD)
            __builtin_prefetch(&h->stack.lines.items[m[LINES_AHEAD].row]);
        stack_use found = lru_stack_use(&h->stack, m->row, own_lines);
        if (m->kind == L2_READ)
            visit(context, m->sectors, found);
        if (m->kind == L2_WRITE)
            lru_stack_write(&h->stack, m->row, layout, m->sectors, m->word);
        else
            lru_stack_fill(
                &h->stack, m->row,
                with_neighbours(m->sectors, found.needs, m->kind == L2_HOST_COPY ? 1 : together));
    }
}

void l2_history_clear(l2_history *h) {
    line_index_clear(&h->index);
    lru_stack_clear(&h->stack);
    free(h->merged.items);
    h->merged = (message_list){0};
}

uint64_t l2_history_bytes(const l2_history *h) {
    return line_index_bytes(&h->index) + lru_stack_bytes(&h->stack);
}
