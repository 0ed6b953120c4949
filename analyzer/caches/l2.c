#include "analyzer/caches/l2.h"

#include <omp.h>

static void plan_fetches(l2_cache *l2) {
    const gpu *g = l2->gpu;
    uint64_t bytes = MIN(MAX(g->dram.fetch, g->l2.cache.sector), g->l2.cache.line);
    uint64_t together = bytes / g->l2.cache.sector;
    for (uint32_t missing = 0; missing < sizeof l2->fetched; missing++)
        FOR_EACH_BIT (sector, missing)
            l2->fetched[missing] |=
                (uint8_t)bit_span(sector & ~(together - 1), sector | (together - 1));
}

l2_cache *l2_new(const gpu *g, const choice *policy, future *futures, bool records_future) {
    const gpu_level *level = &g->l2.cache;
    if (!level->size)
        return NULL;
    l2_cache *l2 = NEW(l2_cache, 1);
    l2->gpu = g;
    l2->layout = line_layout_of(level->line, level->sector);
    l2->shape = level_shape(level, level->size / g->l2.partitions);
    // The sets need not divide evenly: the last slice has fewer.
    l2->slice_sets = (uint32_t)((l2->shape.sets + g->l2.slices - 1) / g->l2.slices);
    l2->slice_count = (l2->shape.sets + l2->slice_sets - 1) / l2->slice_sets;
    l2->slice_scale = (uint64_t)(((__uint128_t)l2->shape.sets << 55) / l2->slice_sets) + 1;
    bool lru = policy_is_lru(policy->module);
    l2->records_future = records_future;
    if (lru)
        l2->dirty_credit = (uint64_t)l2->slice_sets * l2->shape.ways * g->l2.dirty_credit / 100;
    l2->queue = merge_queue_new((uint32_t)g->sms, l2->slice_count);
    l2->put_off = merge_queue_new((uint32_t)g->sms, l2->slice_count);
    l2->slice_shares = work_shares_new(l2->slice_count, (uint32_t)omp_get_max_threads());
    l2->slices = NEW(l2_slice, l2->slice_count);
    for (uint32_t i = 0; i < l2->slice_count; i++) {
        l2->slices[i].future = futures ? &futures[i] : NULL;
        l2->slices[i].cache = cache_of(policy->module, policy->values, i);
        l2->slices[i].cache.most_credit = l2->dirty_credit;
    }
    plan_fetches(l2);
    l2_empty(l2);
    l2->head_start = g->l2.hints && lru ? cache_head_start(&l2->slices->cache) : 0;
    return l2;
}

void l2_empty(l2_cache *l2) {
    cache_shape shape = {l2->slice_sets * (uint32_t)l2->gpu->l2.partitions, l2->shape.ways,
                         l2->shape.index};
    for (l2_slice *slice = l2->slices; slice < l2->slices + l2->slice_count; slice++)
        cache_reset(&slice->cache, shape);
}

void l2_free(l2_cache *l2) {
    if (!l2)
        return;
    for (uint32_t i = 0; i < l2->slice_count; i++)
        cache_free(&l2->slices[i].cache);
    merge_queue_free(&l2->queue);
    merge_queue_free(&l2->put_off);
    work_shares_free(&l2->slice_shares);
    free(l2->slices);
    free(l2);
}

uint64_t l2_growing_bytes(const l2_cache *l2) {
    uint64_t bytes = 0;
    for (const l2_slice *slice = l2->slices; slice < l2->slices + l2->slice_count; slice++) {
        bytes += cache_growing_bytes(&slice->cache);
        bytes += slice->future ? future_bytes(slice->future) : 0;
    }
    return bytes;
}

// Posts the bytes from `first` to `last`, joined to the messages from `joinable` on.
static void post_bytes(const l2_cache *l2, message_list *log, size_t joinable, message m,
                       uint64_t first, uint64_t last) {
    uint64_t line_end = (UINT64_C(1) << l2->layout.line_shift) - 1;
    for (bool more = true; more; first = (first | line_end) + 1) {
        more = (first | line_end) < last;
        line_access part = line_part(l2->layout, first, more ? first | line_end : last);
        if (log->count == joinable || log->items[log->count - 1].line != part.line) {
            m.line = part.line;
            m.shard = l2_slice_of(l2, part.line);
            m.word = m.sectors = 0;
            VECTOR_PUSH(*log, m);
        }
        log->items[log->count - 1].sectors |= (uint8_t)part.sectors;
        log->items[log->count - 1].word |= part.granules;
    }
}

void l2_post_relaid(const l2_cache *l2, message_list *log, line_layout from, message m) {
    size_t joinable = log->count;
    FOR_EACH_BIT (granule, m.kind == L2_READ ? granules_of(from, m.sectors) : m.word) {
        uint64_t first = (m.line << from.line_shift) + (granule << from.granule_shift);
        post_bytes(l2, log, joinable, m, first, first + (UINT64_C(1) << from.granule_shift) - 1);
    }
}

void l2_end_posting(l2_cache *l2, uint32_t sm) {
    if (!l2->watch_queue)
        merge_queue_seal(&l2->queue, sm);
}

typedef struct {
    l2_cache *l2;
    const merge_queue *queue;
    counters *const *rows;
} draining;

static void drain_slice(void *context, uint32_t slice, int thread) {
    const draining *d = context;
    l2_server *serve = ISA_BEST(l2_serve);
    serve(d->l2, slice, merge_queue_collect(d->queue, slice),
          d->rows ? d->rows[thread] : &(counters){0});
}

static void begin_serving(l2_cache *l2, merge_queue *queue, uint64_t start, uint64_t end) {
    l2->window_start = start;
    queue->window_cycles = (uint32_t)(end - start);
    work_shares_begin(&l2->slice_shares);
}

static bool is_worth_sharing(const merge_queue *queue) {
    enum { FEWEST_PARALLEL_MESSAGES = 128 };
    return merge_queue_count(queue) >= FEWEST_PARALLEL_MESSAGES;
}

void l2_drain(l2_cache *l2, uint64_t window_start, uint64_t window_end, counters *const *rows,
              bool parallel) {
    merge_queue *queue = &l2->queue;
    begin_serving(l2, queue, window_start, window_end);
    if (l2->watch_queue)
        l2->watch_queue(l2->watch_context, queue);
#pragma omp parallel if (parallel && is_worth_sharing(queue))
    {
#pragma omp for schedule(static)
        for (uint32_t sm = 0; sm < queue->sm_count; sm++)
            merge_queue_seal(queue, sm);
        work_shares_run(&l2->slice_shares, omp_get_thread_num(), drain_slice,
                        &(draining){l2, queue, rows});
    }
    merge_queue_clear(queue);
}

bool l2_put_off(l2_cache *l2, uint64_t window_start, uint64_t window_end) {
    if (l2->watch || l2->watch_queue || !is_worth_sharing(&l2->queue))
        return false;
    merge_queue_hand_over(&l2->queue, &l2->put_off);
    begin_serving(l2, &l2->put_off, window_start, window_end);
    return true;
}

void l2_catch_up(l2_cache *l2, counters *const *rows, int thread) {
    work_shares_run(&l2->slice_shares, thread, drain_slice, &(draining){l2, &l2->put_off, rows});
}
