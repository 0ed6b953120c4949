#include "analyzer/locality/global_history.h"

// A message's `row` has the site above the sectors that missed in L2, `word` the block's ordinal,
// `sm` also the warp, and `kind` the sectors that hit in L1. It is `marked` if it is a load.
enum { SITE_SHIFT = MAX_SECTORS_PER_LINE };
_Static_assert(MAX_MODEL_SMS << WARP_BITS <= 1 << PLACE_BITS, "an SM and a warp fit a message");

enum { SHARD_RUN_LINES = 64, BATCH_LINES = 256 };

struct global_history {
    shard_visitor *visit;
    void *context;
    merge_queue queue;
    uint32_t (*posted_at)[WINDOW_CYCLES]; // by SM and cycle: where that request starts in the log
    uint64_t first_block, next_block;
    struct {
        line_index index;
        char apart[64]; // neighbours belong to other threads
    } shards[HISTORY_SHARDS];
};

global_history *global_history_new(const gpu *g, shard_visitor *visit, void *context) {
    global_history *h = NEW(global_history, 1);
    *h = (global_history){visit, context, merge_queue_new((uint32_t)g->sms, HISTORY_SHARDS),
                          allocate(g->sms, sizeof *h->posted_at), .next_block = 1};
    return h;
}

void global_history_free(global_history *h) {
    if (!h)
        return;
    for (size_t shard = 0; shard < HISTORY_SHARDS; shard++)
        line_index_clear(&h->shards[shard].index);
    merge_queue_free(&h->queue);
    free(h->posted_at);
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
    if (q->site->space != WS_GLOBAL)
        return;
    message_list *log = &h->queue.sms[q->warp.sm].log;
    h->posted_at[q->warp.sm][q->cycle] = (uint32_t)log->count;
    VECTOR_RESERVE(*log, q->line_count);
    for (uint32_t i = 0; i < q->line_count; i++)
        log->items[log->count++] = (message){
            .line = q->lines[i].line,
            .row = q->record->site << SITE_SHIFT,
            .word = (uint32_t)q->block_ordinal,
            .cycle = q->cycle,
            .sm = (uint16_t)(q->warp.sm << WARP_BITS | q->warp.warp),
            .shard = shard_of(q->lines[i].line),
            .sectors = (uint8_t)q->lines[i].sectors,
            .kind = outcomes[i].hits | outcomes[i].pending,
            .marked = q->site->kind == WS_LOAD,
        };
}

bool global_history_sees_l2(const gpu *g) {
    return g->l2.cache.size && g->l2.cache.line == g->l1.cache.line &&
           g->l2.cache.sector == g->l1.cache.sector;
}

// An SM issues one request in a cycle at most. What was posted for a local one is of another cycle.
void global_history_add_l2(global_history *h, const l2_outcome *outcome) {
    const message *read = outcome->message;
    uint32_t misses = read->sectors & ~outcome->hits;
    if (read->kind != L2_READ || !misses)
        return;
    message_list *log = &h->queue.sms[read->sm].log;
    for (size_t i = h->posted_at[read->sm][read->cycle];
         i < log->count && log->items[i].cycle == read->cycle; i++) {
        if (log->items[i].line == read->line) {
            log->items[i].row |= misses;
            return;
        }
    }
}

static void visit_shard(global_history *h, uint32_t shard) {
    const message_list *messages = merge_queue_collect(&h->queue, shard);
    line_index *index = &h->shards[shard].index;
    global_access accesses[BATCH_LINES];
    for (size_t first = 0; first < messages->count; first += BATCH_LINES) {
        size_t count = MIN(messages->count - first, BATCH_LINES);
        for (size_t i = 0; i < count; i++) {
            const message *m = &messages->items[first + i];
            accesses[i] = (global_access){m->line,
                                          (h->first_block + m->word) << PLACE_BITS | m->sm,
                                          line_index_of(index, m->line),
                                          m->row >> SITE_SHIFT,
                                          m->sectors,
                                          m->kind,
                                          (uint8_t)m->row,
                                          m->marked};
        }
        h->visit(h->context, &(global_batch){shard, accesses, count, index->lines.count,
                                             h->first_block << PLACE_BITS});
    }
}

void global_history_end_window(global_history *h) {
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
