// L2, and the DRAM behind it. It hears from the SMs through a merge queue, and nothing goes back:
// that is what lets SMs replay in parallel. A line can only be in one slice, so slices do too.
#pragma once

#include "analyzer/caches/cache.h"
#include "analyzer/caches/counters.h"
#include "analyzer/caches/future.h"
#include "analyzer/caches/merge_queue.h"
#include "analyzer/gpu/gpu.h"
#include "base/choice.h"
#include "base/work_shares.h"

typedef enum { L2_READ, L2_WRITE, L2_ATOMIC, L2_HOST_COPY } l2_operation;
// A message's flags: its PC is one that the policy selects, and two cache hints.
enum { L2_MARKED = 1, L2_GOES_FIRST = 2, L2_WHOLE_LINE = 4 };

// A read that is being served, and that others may join.
typedef struct {
    uint64_t key;   // its line, sectors and GPC
    uint32_t until; // the low half of a time
    uint32_t room;  // for so many more
} open_read;

// While a line is being read, only reads of the same sectors can merge, whatever their GPC.
typedef struct {
    uint64_t tag;
    uint32_t until, sectors;
} open_line;

enum { OPEN_READS = 512 };

typedef struct {
    cache cache;                      // a line's sets in the partitions lie side by side
    open_read open_reads[OPEN_READS]; // by a hash of the key
    open_line open_lines[OPEN_READS]; // by a hash of the tag
    future *future;                   // NULL unless the policy needs next uses
} l2_slice;

// Hears of each read that misses, and of the sectors that it missed.
typedef void l2_watcher(void *context, uint32_t slice, const message *read, uint32_t sectors);
// Hears of a window's messages before any is served, while each SM's are in their posted order.
typedef void l2_queue_watcher(void *context, const merge_queue *queue);

typedef struct {
    const gpu *gpu;
    line_layout layout;
    cache_shape shape; // of a whole partition
    uint32_t slice_sets, slice_count;
    uint64_t slice_scale;                       // sets / slice_sets, times 2^55
    uint8_t fetched[1 << MAX_SECTORS_PER_LINE]; // the sectors that DRAM gives for those missing
    bool records_future;
    bool has_one_row;      // of counters, whatever its messages say
    uint64_t window_start; // of the messages that are being served
    // Added to the rank of a line that does not go first, and of one that was written.
    uint64_t head_start, dirty_credit;
    l2_slice *slices;
    work_shares slice_shares;
    merge_queue queue, put_off;
    l2_watcher *watch;
    l2_queue_watcher *watch_queue;
    void *watch_context;
} l2_cache;

// NULL if the GPU has no L2. `futures` is NULL, or has one for each of MAX_L2_SLICES slices.
l2_cache *l2_new(const gpu *g, const choice *policy, future *futures, bool records_future);
void l2_free(l2_cache *l2);
void l2_empty(l2_cache *l2);
uint64_t l2_growing_bytes(const l2_cache *l2);

// The line's set, over the sets per slice. For a hashed index one multiplication does both steps.
ALWAYS_INLINE uint64_t l2_hashed_slice_of(const l2_cache *l2, uint64_t line) {
    return (uint64_t)((__uint128_t)(line * GOLDEN_RATIO >> 32) * l2->slice_scale >> 64) >> 23;
}

ALWAYS_INLINE uint8_t l2_slice_of(const l2_cache *l2, uint64_t line) {
    return (uint8_t)(l2->shape.index == INDEX_HASH ? l2_hashed_slice_of(l2, line)
                                                   : line % l2->shape.sets / l2->slice_sets);
}

// The partition that is an address's home, if there are two.
ALWAYS_INLINE uint64_t l2_home_of(uint64_t address) {
    enum { STRIPE_SHIFT = 12 };
    return (address >> STRIPE_SHIFT) * 0xbf58476d1ce4e5b9 >> 63;
}

// Posts a message about an L1 line that is not laid out as L2's lines are.
void l2_post_relaid(const l2_cache *l2, message_list *log, line_layout from, message m);

// Serves a slice's messages of one window.
typedef void l2_server(l2_cache *l2, uint32_t slice, const message_list *messages, counters *rows);
ISA_DECLARE(l2_server, l2_serve);

// An SM that has no more to post in this window may say so, while its log is in the CPU's cache.
void l2_end_posting(l2_cache *l2, uint32_t sm);
// Ends a window, on all threads if `parallel`. Thread t counts in rows[t].
void l2_drain(l2_cache *l2, uint64_t window_start, uint64_t window_end, counters *const *rows,
              bool parallel);
// Or ends it without serving it yet. Returns false, having done nothing, if that is not worthwhile.
bool l2_put_off(l2_cache *l2, uint64_t window_start, uint64_t window_end);
// Serves what was put off, if anything. Every thread calls this before the next window ends, while
// SMs may be posting.
void l2_catch_up(l2_cache *l2, counters *const *rows, int thread);
// Fills the share of L2 that others have used before the program starts.
void l2_take_foreign_lines(l2_cache *l2);
// Leaves in L2 what these events wrote to memory.
void l2_take_copies(l2_cache *l2, const trace_event *events, size_t count);
