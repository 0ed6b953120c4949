// Carries messages from SMs, which replay in parallel, to consumers that need them in the order of
// the clock. The replay advances a window of cycles at a time. In it each SM posts to a log of its
// own; then each shard's consumer, on any thread, collects its messages ordered by time step, SM
// and posting. Nothing in that order depends on the threads.
#pragma once

#include "analyzer/gpu/gpu.h"
#include "base/cpu_cache.h"

enum { WINDOW_CYCLES = 8192, LONGEST_WINDOW_CYCLES = 4 * WINDOW_CYCLES };
enum { MAX_SHARDS = MAX_L2_SLICES };

// The queue reads only `cycle` and `shard`.
typedef struct {
    uint64_t line;
    uint32_t row;  // of the counters that it counts towards
    uint32_t word; // for L2, the granules that a store wrote
    union {
        struct {
            uint16_t cycle; // within the window
            uint16_t sm;
            uint8_t kind, flags, sectors, shard;
        };
        uint64_t label; // all of those, to be stored in one go
    };
} message;

#define LABEL_SHIFT(member) (8 * (offsetof(message, member) - offsetof(message, label)))
#define IN_LABEL(member, value) ((uint64_t)(value) << LABEL_SHIFT(member))
#define OF_LABEL(member, label)                                                                    \
    ((label) >> LABEL_SHIFT(member) & ((UINT64_C(1) << 8 * sizeof((message){0}.member)) - 1))

typedef VECTOR(message) message_list;

typedef struct {
    message_list log;
    uint32_t *shard_ends; // once sealed
    bool sealed;
    APART_FROM_OTHER_THREADS;
} sm_messages;

typedef struct {
    uint32_t sm_count, shards;
    sm_messages *sms;
    uint32_t window_cycles; // set it before a longer window is collected
} merge_queue;

merge_queue merge_queue_new(uint32_t sms, uint32_t shards);
void merge_queue_free(merge_queue *q);
size_t merge_queue_count(const merge_queue *q);

// Posting is VECTOR_PUSH to `q->sms[sm].log`. A window then ends with these three steps; the first
// two may each run in parallel, and sealing twice does no harm. A collected list is valid until its
// thread collects another. Past the end of one that is not empty lies a message from no SM.
void merge_queue_seal(merge_queue *q, uint32_t sm);
const message_list *merge_queue_collect(const merge_queue *q, uint32_t shard);
void merge_queue_clear(merge_queue *q);
// Seals the logs and moves them to another queue, to be collected there while SMs post anew.
void merge_queue_hand_over(merge_queue *from, merge_queue *to);
