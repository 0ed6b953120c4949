#include "analyzer/caches/merge_queue.h"

merge_queue merge_queue_new(uint32_t sms, uint32_t shards) {
    merge_queue q = {sms, shards, NEW(sm_messages, sms), WINDOW_CYCLES};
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

size_t merge_queue_count(const merge_queue *q) {
    size_t count = 0;
    for (uint32_t sm = 0; sm < q->sm_count; sm++)
        count += q->sms[sm].log.count;
    return count;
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
    if (!log.count || q->sms[sm].sealed)
        return;
    q->sms[sm].sealed = true;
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

// Returns the number of SMs that have messages for the shard.
static uint32_t find_ranges(const merge_queue *q, uint32_t shard, message_range *ranges) {
    uint32_t count = 0;
    for (const sm_messages *sm = q->sms; sm < q->sms + q->sm_count; sm++) {
        if (!sm->sealed)
            continue;
        uint32_t begin = shard ? sm->shard_ends[shard - 1] : 0, end = sm->shard_ends[shard];
        __builtin_prefetch(sm->log.items + begin);
        if (begin < end)
            ranges[count++] = (message_range){sm->log.items + begin, sm->log.items + end};
    }
    return count;
}

const message_list *merge_queue_collect(const merge_queue *q, uint32_t shard) {
    enum { RANGES_AHEAD = 4 };
    static _Thread_local message_list collected;
    message_list *merged = &collected;
    message_range ranges[MAX_MODEL_SMS];
    uint32_t count = find_ranges(q, shard, ranges);
    merged->count = 0;
    if (!count)
        return merged;
    uint32_t places[LONGEST_WINDOW_CYCLES / STEP_CYCLES], steps = q->window_cycles / STEP_CYCLES;
    memset(places, 0, steps * sizeof *places);
    for (uint32_t i = 0; i < count; i++) {
        const message_range *ahead = &ranges[i + RANGES_AHEAD < count ? i + RANGES_AHEAD : i];
        const message *next = ahead->begin;
        for (const message *m = ranges[i].begin; m < ranges[i].end; m++) {
            __builtin_prefetch(next);
            next += next < ahead->end;
            places[m->cycle / STEP_CYCLES]++;
        }
    }
    uint32_t total = to_starts(places, steps);
    VECTOR_RESERVE(*merged, total + 1);
    merged->items[total] = (message){.sm = MAX_MODEL_SMS};
    merged->count = total;
    message *sorted = merged->items;
    for (uint32_t i = 0; i < count; i++)
        for (const message *m = ranges[i].begin, *end = ranges[i].end; m < end; m++)
            sorted[places[m->cycle / STEP_CYCLES]++] = *m;
    return merged;
}

void merge_queue_clear(merge_queue *q) {
    for (uint32_t sm = 0; sm < q->sm_count; sm++) {
        q->sms[sm].log.count = 0;
        q->sms[sm].sealed = false;
    }
}

void merge_queue_hand_over(merge_queue *from, merge_queue *to) {
    for (uint32_t sm = 0; sm < from->sm_count; sm++)
        merge_queue_seal(from, sm);
    for (uint32_t sm = 0; sm < from->sm_count; sm++) {
        sm_messages spent = to->sms[sm];
        to->sms[sm] = from->sms[sm];
        from->sms[sm] = spent;
    }
    merge_queue_clear(from);
}
