#include "analyzer/locality/l2_history.h"

enum { BATCH_MESSAGES = 256, NO_STEP = WINDOW_CYCLES / STEP_CYCLES };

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

// The messages are copies, whose `row` is taken for their line's number.
static void stack_batch(l2_history *h, message *begin, const message *end) {
    const gpu_level *level = &h->gpu->l2.cache;
    line_layout layout = line_layout_of(level->line, level->sector);
    uint32_t together = (uint32_t)(MIN(h->gpu->dram.fetch, level->line) / level->sector);
    uint64_t own_lines = l2_own_lines(h->gpu);
    for (message *m = begin; m < end; m++)
        m->row = line_index_of(&h->index, m->line);
    VECTOR_COVER(h->stack.lines, h->index.lines.count);
    for (const message *m = begin; m < end; m++)
        __builtin_prefetch(&h->stack.lines.items[m->row]);
    for (const message *m = begin; m < end; m++) {
        stack_use found = lru_stack_use(&h->stack, m->row, own_lines);
        if (m->kind == L2_READ)
            stack_count(&h->reads, m->sectors, found);
        if (m->kind == L2_WRITE)
            lru_stack_write(&h->stack, m->row, layout, m->sectors, m->word);
        else
            lru_stack_fill(
                &h->stack, m->row,
                with_neighbours(m->sectors, found.needs, m->kind == L2_HOST_COPY ? 1 : together));
    }
}

static uint32_t step_at(const message_list *log, size_t place) {
    return place < log->count ? log->items[place].cycle / STEP_CYCLES : NO_STEP;
}

// In the merge queue's own order, but across its shards.
void l2_history_add(l2_history *h, const merge_queue *queue) {
    enum { MESSAGES_AHEAD = 8 };
    uint32_t places[MAX_MODEL_SMS] = {0}, steps[MAX_MODEL_SMS];
    for (uint32_t sm = 0; sm < queue->sm_count; sm++)
        steps[sm] = step_at(&queue->sms[sm].log, 0);
    message batch[BATCH_MESSAGES], *end = batch;
    for (uint32_t step = 0, next = NO_STEP; step != NO_STEP; step = next, next = NO_STEP) {
        for (uint32_t sm = 0; sm < queue->sm_count; sm++) {
            const message_list *log = &queue->sms[sm].log;
            for (; steps[sm] == step; steps[sm] = step_at(log, ++places[sm])) {
                *end = log->items[places[sm]];
                __builtin_prefetch(&log->items[MIN(places[sm] + MESSAGES_AHEAD, log->count)]);
                line_index_prefetch(&h->index, end->line);
                if (++end == batch + BATCH_MESSAGES) {
                    stack_batch(h, batch, end);
                    end = batch;
                }
            }
            next = MIN(next, steps[sm]);
        }
    }
    stack_batch(h, batch, end);
}

void l2_history_clear(l2_history *h) {
    line_index_clear(&h->index);
    lru_stack_clear(&h->stack);
}

uint64_t l2_history_bytes(const l2_history *h) {
    return line_index_bytes(&h->index) + lru_stack_bytes(&h->stack);
}
