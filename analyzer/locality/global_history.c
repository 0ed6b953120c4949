#include "analyzer/locality/global_history.h"

// A message's `row` has the site above the sectors that missed in L2, `word` the block's ordinal,
// `sm` also the warp, and `kind` the sectors that hit in L1. `flags` is 1 for a load.
enum { SITE_SHIFT = MAX_SECTORS_PER_LINE };
_Static_assert(MAX_MODEL_SMS << WARP_BITS <= 1 << PLACE_BITS, "an SM and a warp fit a message");

enum { SHARD_RUN_LINES = 64, BATCH_LINES = 256 };

typedef struct {
    uint64_t line;
    uint16_t sm, cycle;
    uint32_t sectors;
} l2_miss;

typedef struct {
    uint32_t first, count;
} log_range;

// A slice's misses lie all over the SMs' logs. Marking them in batches lets the look-ups overlap.
typedef struct {
    size_t count;
    l2_miss misses[BATCH_LINES];
} miss_batch;

struct global_history {
    shard_visitor *visit;
    void *context;
    merge_queue queue;
    log_range (*posted_at)[WINDOW_CYCLES]; // by SM and cycle: an SM issues one request in each
    miss_batch *slices;
    uint64_t first_block, next_block;
    struct {
        line_index index;
        APART_FROM_OTHER_THREADS;
    } shards[HISTORY_SHARDS];
};

global_history *global_history_new(const gpu *g, shard_visitor *visit, void *context) {
    global_history *h = NEW(global_history, 1);
    *h = (global_history){visit,
                          context,
                          merge_queue_new((uint32_t)g->sms, HISTORY_SHARDS),
                          allocate(g->sms, sizeof *h->posted_at),
                          NEW(miss_batch, MAX_L2_SLICES),
                          .next_block = 1};
    return h;
}

void global_history_free(global_history *h) {
    if (!h)
        return;
    for (size_t shard = 0; shard < HISTORY_SHARDS; shard++)
        line_index_clear(&h->shards[shard].index);
    merge_queue_free(&h->queue);
    free(h->posted_at);
    free(h->slices);
    free(h);
}

void global_history_begin_launch(global_history *h, const ws_launch *launch) {
    h->first_block = h->next_block;
    h->next_block += launch_blocks(launch);
}

static uint8_t shard_of(uint64_t line) {
    return (uint8_t)((uint64_t)hash_number(line / SHARD_RUN_LINES) * HISTORY_SHARDS >> 32);
}

void global_history_add(global_history *h, const request *q, const l1_outcome *outcomes) {
    message_list *log = &h->queue.sms[q->warp.sm].log;
    uint32_t count = q->site->space == WS_GLOBAL ? q->line_count : 0;
    h->posted_at[q->warp.sm][q->time % WINDOW_CYCLES] = (log_range){(uint32_t)log->count, count};
    VECTOR_RESERVE(*log, count);
    for (uint32_t i = 0; i < count; i++)
        log->items[log->count++] = (message){
            .line = q->lines[i].line,
            .row = q->site_number << SITE_SHIFT,
            .word = (uint32_t)q->block_ordinal,
            .cycle = q->time % WINDOW_CYCLES,
            .sm = (uint16_t)(q->warp.sm << WARP_BITS | q->warp.warp),
            .shard = shard_of(q->lines[i].line),
            .sectors = (uint8_t)q->lines[i].sectors,
            .kind = outcomes[i].hits | outcomes[i].pending,
            .flags = q->site->kind == WS_LOAD,
        };
}

bool global_history_sees_l2(const gpu *g) {
    return g->l2.cache.size && g->l2.cache.line == g->l1.cache.line &&
           g->l2.cache.sector == g->l1.cache.sector;
}

typedef struct {
    message *first;
    uint32_t count, sectors;
    uint64_t line;
} search;

// A request's lines ascend, so each is found by halving.
static void mark_misses(global_history *h, miss_batch *batch) {
    search searches[BATCH_LINES], *end = searches;
    uint32_t longest = 0; // only its highest bit matters
    for (const l2_miss *miss = batch->misses; miss < batch->misses + batch->count; miss++) {
        log_range range = h->posted_at[miss->sm][miss->cycle];
        end->first = h->queue.sms[miss->sm].log.items + range.first;
        end->count = range.count;
        longest |= range.count;
        end->sectors = miss->sectors;
        end->line = miss->line;
        end += range.count != 0; // local requests are not posted
    }
    for (; longest; longest /= 2) {
        for (search *s = searches; s < end; s++) {
            uint32_t half = s->count / 2;
            s->first += s->first[half].line <= s->line ? half : 0;
            s->count -= half;
        }
    }
    for (search *s = searches; s < end; s++)
        s->first->row |= s->sectors;
    batch->count = 0;
}

void global_history_add_l2(global_history *h, uint32_t slice, const message *read,
                           uint32_t sectors) {
    miss_batch *batch = &h->slices[slice];
    batch->misses[batch->count++] = (l2_miss){read->line, read->sm, read->cycle, sectors};
    if (batch->count == BATCH_LINES)
        mark_misses(h, batch);
}

static void visit_shard(global_history *h, uint32_t shard) {
    const message_list *messages = merge_queue_collect(&h->queue, shard);
    line_index *index = &h->shards[shard].index;
    global_access accesses[BATCH_LINES];
    for (size_t first = 0; first < messages->count; first += BATCH_LINES) {
        size_t count = MIN(messages->count - first, BATCH_LINES);
        for (size_t i = 0; i < count; i++)
            line_index_prefetch(index, messages->items[first + i].line);
        for (size_t i = 0; i < count; i++) {
            const message *m = &messages->items[first + i];
            accesses[i] = (global_access){(h->first_block + m->word) << PLACE_BITS | m->sm,
                                          line_index_of(index, m->line),
                                          m->row >> SITE_SHIFT,
                                          m->sectors,
                                          m->kind,
                                          (uint8_t)m->row,
                                          m->flags};
        }
        h->visit(h->context,
                 &(global_batch){shard, accesses, count, index, h->first_block << PLACE_BITS});
    }
}

void global_history_end_window(global_history *h) {
#pragma omp for schedule(static, 4)
    for (uint32_t slice = 0; slice < MAX_L2_SLICES; slice++)
        mark_misses(h, &h->slices[slice]);
#pragma omp for schedule(static)
    for (uint32_t sm = 0; sm < h->queue.sm_count; sm++)
        merge_queue_seal(&h->queue, sm);
#pragma omp for schedule(dynamic)
    for (uint32_t shard = 0; shard < HISTORY_SHARDS; shard++)
        visit_shard(h, shard);
#pragma omp single nowait
    merge_queue_clear(&h->queue);
}

uint64_t global_history_bytes(const global_history *h) {
    uint64_t bytes = 0;
    for (size_t shard = 0; shard < HISTORY_SHARDS; shard++)
        bytes += line_index_bytes(&h->shards[shard].index);
    return bytes;
}
