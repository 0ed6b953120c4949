// Blocks come and go, and their warps meet at barriers. Every barrier is taken to be for the whole
// block, and a warp that has ended counts as arrived.
#include "analyzer/replay/sm.h"
#include "base/sort.h"

// A block's slot is refilled within this fraction of its life, at a time that many blocks share.
enum { DISPATCHES_PER_LIFE = 16 };

void sm_begin_launch(sm_state *sm, const sm_context *context) {
    sm->clock = sm->dispatch_at = sm->done_at = context->start_time;
    sm->occupied = sm->starting = sm->turn = sm->next_turn = sm->issue_cycles = sm->blocks_run = 0;
    sm->last_warp = 0;
    for (uint32_t warp = 0; warp < MAX_SM_WARPS; warp++)
        sm_set_ready(sm, warp, NEVER);
}

uint32_t sm_make_room(sm_state *sm, const sm_context *context, uint64_t time) {
    uint64_t next = NEVER, freed = 0;
    FOR_EACH_BIT (slot, sm->occupied) {
        uint64_t ended = sm->slots[slot].free_at <= time; // too unpredictable for a branch
        freed |= ended << slot;
        next = MIN(next, sm->slots[slot].free_at | (0 - ended));
    }
    sm->dispatch_at = next;
    sm->occupied &= ~freed;
    return context->resident_blocks - (uint32_t)__builtin_popcountll(sm->occupied);
}

void sm_accept_block(sm_state *sm, uint64_t ordinal) {
    int slot = __builtin_ctzll(~sm->occupied);
    sm->occupied |= UINT64_C(1) << slot;
    sm->starting |= UINT64_C(1) << slot;
    sm->slots[slot] = (block_slot){ordinal, NEVER};
    sm->blocks_run++;
}

static bool is_older(const sm_block *a, const sm_block *b) {
    return a->started_at != b->started_at ? a->started_at < b->started_at : a < b;
}

static void rank_by_age(sm_state *sm) {
    sm->resident_warps = 0;
    FOR_EACH_BIT (slot, sm->occupied) {
        int age = 0;
        FOR_EACH_BIT (other, sm->occupied)
            if (is_older(&sm->blocks[other], &sm->blocks[slot]))
                age += __builtin_popcountll(sm->blocks[other].live);
        FOR_EACH_BIT (warp, sm->blocks[slot].live) {
            sm->age_of[warp] = (uint8_t)age++;
            sm->resident_warps++;
        }
    }
}

// Dispatching at shared times, and less often for longer blocks, lets SMs run far in parallel.
static void end_block(sm_state *sm, const sm_context *context, sm_block *block) {
    uint64_t interval = context->gpu->sm.dispatch_cycles;
    if (interval > 1)
        interval <<=
            bit_length((block->done_at - block->started_at) / DISPATCHES_PER_LIFE / interval);
    interval = context->follows_times ? 1 : interval;
    uint64_t since_start = MAX(block->done_at, sm->clock) - context->start_time;
    uint64_t free_at = sm->slots[block - sm->blocks].free_at =
        context->start_time + (since_start + interval - 1) / interval * interval;
    sm->done_at = MAX(sm->done_at, block->done_at);
    if (!context->all_dealt)
        sm->dispatch_at = MIN(sm->dispatch_at, free_at);
}

// A block's warps start close together, and only roughly in order.
static uint64_t start_delay(const gpu *g, uint64_t ordinal, uint64_t warp) {
    enum { OUT_OF_ORDER_WARPS = 3 };
    uint64_t step = g->sm.warp_start_cycles;
    return hash_below(ordinal, g->sm.start_spread) + warp * step +
           hash_below(ordinal * MAX_SM_WARPS + warp, OUT_OF_ORDER_WARPS * step);
}

void sm_open_blocks(sm_state *sm, sm_context *context, sm_worker *worker) {
    FOR_EACH_BIT (slot, sm->starting) {
        sm_block *block = &sm->blocks[slot];
        *block = (sm_block){.started_at = sm->clock, .done_at = sm->clock};
        uint64_t ordinal = sm->slots[slot].ordinal, first = slot * context->block_warps;
        ws_error error;
        if (!block_cursors_start(context->reader, &sm->warps[first],
                                 launch_reader_block(context->reader, ordinal), worker->loans,
                                 &block->loan, &error)) {
            failure_record(&context->failure, &error);
            sm->starting &= ~(UINT64_C(1) << slot);
            continue;
        }
        for (uint64_t warp = first; warp < first + context->block_warps; warp++)
            __builtin_prefetch(sm->warps[warp].run.begin);
    }
}

uint64_t sm_start_blocks(sm_state *sm, sm_context *context) {
    uint64_t started = 0;
    FOR_EACH_BIT (slot, sm->starting) {
        sm_block *block = &sm->blocks[slot];
        uint64_t ordinal = sm->slots[slot].ordinal, first = slot * context->block_warps;
        for (uint64_t warp = first; warp < first + context->block_warps; warp++) {
            const record *next = sm->warps[warp].run.begin;
            if (!next)
                continue;
            block->live |= UINT64_C(1) << warp;
            sm->block_of[warp] = (uint8_t)slot;
            uint64_t delay = start_delay(context->gpu, ordinal, warp - first);
            sm_set_ready(sm, warp, sm_issue_time(context, next, sm->clock + delay));
        }
        started |= block->live;
    }
    sm->starting = 0;
    if (context->tracks_ages)
        rank_by_age(sm);
    return started;
}

static void release_if_all_arrived(sm_state *sm, const sm_context *context, sm_block *block) {
    if (block->waiting != block->live)
        return;
    FOR_EACH_BIT (warp, block->waiting)
        sm_set_ready(sm, warp, sm_issue_time(context, sm->warps[warp].run.begin, sm->clock));
    block->waiting = 0;
}

void sm_reach_barrier(sm_state *sm, const sm_context *context, uint32_t warp) {
    sm_block *block = &sm->blocks[sm->block_of[warp]];
    block->waiting |= UINT64_C(1) << warp;
    release_if_all_arrived(sm, context, block);
}

void sm_next_run(sm_state *sm, sm_context *context, uint32_t warp) {
    ws_error error;
    if (!warp_cursor_advance(context->reader, &sm->warps[warp], &error))
        failure_record(&context->failure, &error);
}

void sm_end_warp(sm_state *sm, const sm_context *context, sm_worker *worker, uint32_t warp,
                 uint64_t done_at) {
    sm_block *block = &sm->blocks[sm->block_of[warp]];
    block->live &= ~(UINT64_C(1) << warp);
    block->done_at = MAX(block->done_at, done_at);
    release_if_all_arrived(sm, context, block);
    if (!block->live) {
        block_loan_return(worker->loans, &block->loan);
        end_block(sm, context, block);
    }
    if (context->tracks_ages)
        rank_by_age(sm);
}
