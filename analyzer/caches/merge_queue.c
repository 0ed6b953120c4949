#include "analyzer/caches/merge_queue.h"

enum { STEPS = WINDOW_CYCLES / STEP_CYCLES };

merge_queue merge_queue_new(uint32_t sms, uint32_t shards) {
    merge_queue q = {sms, shards, NEW(sm_messages, sms)};
    for (uint32_t sm = 0; sm < sms; sm++)
        q.sms[sm].shard_ends = NEW(uint32_t, shards);
    return q;
}

void merge_queue_free(merge_queue *q) {
    for (uint32_t sm = 0; sm < q->sm_count; sm++) {
        free(q->sms[sm].log.items);
        free(q->sms[sm].shard_ends);
    }
    free(q->sms);
}

// Turns counts into the place where each group starts, and returns their sum.
static uint32_t to_starts(uint32_t *counts, uint32_t groups) {
    uint32_t total = 0;
    for (uint32_t group = 0; group < groups; group++) {
        uint32_t here = counts[group];
        counts[group] = total;
        total += here;
    }
    return total;
}

// Groups the log by shard.
void merge_queue_seal(merge_queue *q, uint32_t sm) {
    static _Thread_local message_list spare;
    message_list *scratch = &spare;
    message_list log = q->sms[sm].log;
    if (!log.count)
        return;
    uint32_t places[MAX_SHARDS];
    memset(places, 0, q->shards * sizeof *places);
    for (size_t i = 0; i < log.count; i++)
        places[log.items[i].shard]++;
    to_starts(places, q->shards);
    scratch->count = 0;
    VECTOR_RESERVE(*scratch, log.count);
    message *sorted = scratch->items;
    for (size_t i = 0; i < log.count; i++)
        sorted[places[log.items[i].shard]++] = log.items[i];
    memcpy(q->sms[sm].shard_ends, places, q->shards * sizeof *places);
    scratch->count = log.count;
    q->sms[sm].log = *scratch;
    *scratch = log;
}

typedef struct {
    const message *begin, *end;
} message_range;

static message_range shard_of(const sm_messages *sm, uint32_t shard) {
    if (!sm->log.count)
        return (message_range){0};
    return (message_range){sm->log.items + (shard ? sm->shard_ends[shard - 1] : 0),
                           sm->log.items + sm->shard_ends[shard]};
}

const message_list *merge_queue_collect(const merge_queue *q, uint32_t shard) {
    static _Thread_local message_list collected;
    message_list *merged = &collected;
    enum { SMS_AHEAD = 4 };
    uint32_t places[STEPS] = {0};
    bool any = false;
    for (uint32_t sm = 0; sm < q->sm_count; sm++) {
        message_range ahead = shard_of(&q->sms[(sm + SMS_AHEAD) % q->sm_count], shard);
        for (const message *m = ahead.begin; m < ahead.end; m += 2)
            __builtin_prefetch(m);
        message_range range = shard_of(&q->sms[sm], shard);
        any |= range.begin < range.end;
        for (const message *m = range.begin; m < range.end; m++)
            places[m->cycle / STEP_CYCLES]++;
    }
    merged->count = 0;
    if (!any)
        return merged;
    uint32_t total = to_starts(places, STEPS);
    VECTOR_RESERVE(*merged, total);
    merged->count = total;
    message *sorted = merged->items;
    for (uint32_t sm = 0; sm < q->sm_count; sm++) {
        message_range range = shard_of(&q->sms[sm], shard);
        for (const message *m = range.begin; m < range.end; m++)
            sorted[places[m->cycle / STEP_CYCLES]++] = *m;
    }
    return merged;
}

void merge_queue_clear(merge_queue *q) {
    for (uint32_t sm = 0; sm < q->sm_count; sm++)
        q->sms[sm].log.count = 0;
}
