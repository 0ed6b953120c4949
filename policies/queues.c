#include "policies/queues.h"

block_queues *queues_new(const schedule_setup *setup, stealing steal) {
    block_queues *q = NEW(block_queues, 1);
    *q = (block_queues){setup->sms, setup->resident_blocks,
                        setup->values[0] != 0 ? steal : STEAL_NOTHING, NEW(uint32_t, setup->blocks),
                        .queues = NEW(block_queue, setup->sms)};
    for (uint64_t i = 0; i < setup->blocks; i++)
        q->order[i] = (uint32_t)i;
    queues_cut(q, 0);
    return q;
}

void queues_cut(block_queues *q, uint64_t end_of_run) {
    VECTOR_PUSH(q->cuts, end_of_run);
}

block_queues *queues_aligned(const schedule_setup *setup) {
    block_queues *q = queues_new(setup, STEAL_ONE);
    for (uint64_t sm = 1; sm <= q->sms; sm++)
        queues_cut(q, (sm * setup->blocks + q->sms - 1) / q->sms);
    return q;
}

static bool give_run(block_queues *q, block_queue *queue) {
    if (q->runs_given + 1 == q->cuts.count)
        return false;
    queue->next = q->cuts.items[q->runs_given++];
    queue->end = q->cuts.items[q->runs_given];
    return true;
}

// An SM that is yet to be asked has room for its first blocks, so those are not waiting.
static uint64_t waiting(const block_queues *q, const block_queue *queue) {
    uint64_t left = queue->end - queue->next;
    return queue->started ? left : left - MIN(left, q->resident_blocks);
}

static void steal(block_queues *q, block_queue *thief) {
    block_queue *victim = q->queues;
    uint64_t all = 0;
    for (block_queue *queue = q->queues; queue < q->queues + q->sms; queue++) {
        all += waiting(q, queue);
        victim = waiting(q, queue) > waiting(q, victim) ? queue : victim;
    }
    if (!all)
        return;
    thief->end = victim->end;
    victim->end -= q->steal == STEAL_ONE ? 1 : waiting(q, victim) - all / q->sms;
    thief->next = victim->end;
}

uint32_t queues_take(void *state, uint32_t sm, uint32_t room, uint64_t *ordinals) {
    block_queues *q = state;
    if (!q->runs_given)
        for (uint32_t each = 0; each < q->sms; each++)
            give_run(q, &q->queues[each]);
    block_queue *queue = &q->queues[sm];
    queue->started = true;
    if (queue->next == queue->end && !give_run(q, queue) && q->steal != STEAL_NOTHING)
        steal(q, queue);
    uint32_t taken = 0;
    while (taken < room && queue->next < queue->end)
        ordinals[taken++] = q->order[queue->next++];
    return taken;
}

void queues_free(void *state) {
    block_queues *q = state;
    free(q->order);
    free(q->cuts.items);
    free(q->queues);
    free(q);
}
