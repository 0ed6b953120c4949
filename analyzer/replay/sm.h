// One SM: its resident blocks and warps, its clock, and an L1 for each hierarchy being replayed.
#pragma once

#include "analyzer/lanes/banks.h"
#include "analyzer/replay/replay.h"
#include "base/parallel.h"
#include "traces/launch_reader.h"

#define NEVER UINT64_MAX

// All that the dealer needs of a block slot, in few of the CPU's lines: it is often on another
// core.
typedef struct {
    uint64_t ordinal;
    uint64_t free_at; // NEVER while the block runs
} block_slot;

// Block slot b owns the warp slots from b * block_warps.
typedef struct {
    uint64_t started_at, done_at;
    uint64_t live, waiting; // warp slots: with records left, and at a barrier
    held_frame loan;
} sm_block;

// What is worked out about a warp's next record before its turn comes: see sm_issue.h.
typedef struct {
    foreseen_lines lines;
    uint64_t first_line;
    uint32_t first_set;
    bool is_plain_load;
} foresight;

typedef struct {
    // `ready_at` from the start of `wake_window`, cut to 16 bits, is much quicker to search.
    _Alignas(CPU_LINE_BYTES) uint16_t wakes[MAX_SM_WARPS];
    uint32_t number, last_warp;
    uint64_t clock;
    uint64_t dispatch_at; // when it next has room for a block, and must wait for the dispatcher
    uint64_t occupied, starting; // block slots: in use, and dealt but not yet read
    uint64_t blocks_run;
    uint64_t turn;      // warp slots that are yet to go in this round
    uint64_t next_turn; // and those that go in the next, though their loads are not back
    block_slot slots[MAX_SM_WARPS];
    uint64_t done_at, issue_cycles, last_visit_accesses;
    l1_cache *l1s; // the first sets the pace
    uint64_t wake_window, ready_at[MAX_SM_WARPS];
    uint8_t block_of[MAX_SM_WARPS], age_of[MAX_SM_WARPS], resident_warps;
    foresight foreseen[MAX_SM_WARPS];
    warp_cursor warps[MAX_SM_WARPS];
    sm_block blocks[MAX_SM_WARPS];
} sm_state;

enum { BATCH_LINES = 512 };

// See sm_batch.h. The arrays have room for BATCH_LINES and one more request.
typedef struct {
    VECTOR(request) requests;
    line_access *lines;
    l1_outcome *outcomes; // by line
    size_t line_count;
} request_batch;

// The memory that an SM works on.
typedef struct {
    memory_span state, tags;
    memory_span follower_tags; // of the second L1, if there is one
} sm_memory;

// What one thread works with.
typedef struct {
    sm_memory upcoming; // of the SM that it will probably run next, less what has been prefetched
    coalescer *coalescer;
    wavefront_memo wavefronts;
    request_batch batch;
    loan_book *loans;
    array_range recent_array;
    counters **rows; // by hierarchy
    APART_FROM_OTHER_THREADS;
} sm_worker;

// What all SMs share during a launch.
typedef struct {
    const gpu *gpu;
    const replay_job *job;
    const ws_launch *launch;
    const ws_site *sites;
    launch_reader *reader;
    size_t hierarchies, observed;
    uint32_t block_warps, resident_blocks;
    uint64_t start_time, window_start, window_end;
    bool follows_times, tracks_ages, takes_turns;
    bool all_dealt;
    uint64_t first_time, overlap_distance;
    uint64_t global_origin, instruction_cycles; // nearer to hand
    array_map arrays;
    atomic_bool *row_is_used;
    shared_failure failure;
} sm_context;

static inline bool sm_can_run(const sm_state *sm, const sm_context *context) {
    return sm->starting || sm->clock < MIN(sm->dispatch_at, context->window_end);
}

// For the dealer.
static inline void sm_prefetch_slots(const sm_state *sm) {
    enum { USUAL_BLOCKS = 8 };
    for (size_t slot = 0; slot < USUAL_BLOCKS; slot += CPU_LINE_BYTES / sizeof(block_slot))
        __builtin_prefetch(&sm->slots[slot], 1);
}

static inline void sm_set_ready(sm_state *sm, uint64_t warp, uint64_t time) {
    sm->ready_at[warp] = time;
    simd_put_of_64(sm->wakes, warp,
                   (uint16_t)MIN(MAX(time, sm->wake_window) - sm->wake_window, UINT16_MAX));
}

// Runs for as long as sm_can_run. An SM with nothing left to do has a clock of NEVER.
typedef void sm_runner(sm_state *sm, sm_context *context, sm_worker *worker);
ISA_DECLARE(sm_runner, sm_run);

// ---- sm_blocks.c: the rarer events ----

void sm_begin_launch(sm_state *sm, const sm_context *context);
// Frees the slots of blocks that ended by `time`, and returns how many are free.
uint32_t sm_make_room(sm_state *sm, const sm_context *context, uint64_t time);
void sm_accept_block(sm_state *sm, uint64_t ordinal);
// Two steps, between which the blocks' first records reach the CPU's cache. The second returns the
// warps that started.
void sm_open_blocks(sm_state *sm, sm_context *context, sm_worker *worker);
uint64_t sm_start_blocks(sm_state *sm, sm_context *context);
// Moves on from a run whose records are all issued. The new run's `begin` is NULL at the end.
void sm_next_run(sm_state *sm, sm_context *context, uint32_t warp);
void sm_reach_barrier(sm_state *sm, const sm_context *context, uint32_t warp);
void sm_end_warp(sm_state *sm, const sm_context *context, sm_worker *worker, uint32_t warp,
                 uint64_t done_at);

// When a warp that could go on at `time` issues its next record.
static inline uint64_t sm_issue_time(const sm_context *context, const record *next, uint64_t time) {
    if (UNLIKELY(context->follows_times))
        return context->start_time +
               MIN(record_time(next) - context->first_time, UINT64_C(1) << 48);
    return time + next->gap * context->instruction_cycles;
}
