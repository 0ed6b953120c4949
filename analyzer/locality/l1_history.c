#include "analyzer/locality/l1_history.h"

l1_history *l1_history_new(const gpu *g, bool keeps_stacks, batch_visitor *visit, void *context) {
    l1_history *h = NEW(l1_history, 1);
    *h = (l1_history){g,
                      line_layout_of(g->l1.cache.line, g->l1.cache.sector),
                      keeps_stacks,
                      .visit = visit,
                      .context = context,
                      .sms = NEW(l1_batch, g->sms)};
    for (uint32_t sm = 0; sm < g->sms; sm++)
        h->sms[sm].sm = sm;
    return h;
}

static void forget(l1_history *h) {
    for (l1_batch *batch = h->sms; batch < h->sms + h->gpu->sms; batch++) {
        if (!batch->index.lines.count)
            continue;
        line_index_clear(&batch->index);
        lru_stack_clear(&batch->stack);
    }
}

void l1_history_free(l1_history *h) {
    if (!h)
        return;
    forget(h);
    for (size_t sm = 0; sm < h->gpu->sms; sm++)
        free(h->sms[sm].filled.items);
    free(h->sms);
    free(h);
}

void l1_history_begin_launch(l1_history *h, const launch_start *start) {
    h->own_lines = (uint64_t)start->l1_shape.sets * start->l1_shape.ways;
    if (start->l1_emptied)
        forget(h);
}

static l1_effect effect_of(const gpu *g, const ws_site *site) {
    if (site_goes_past_l1(site->kind, site->hints))
        return EFFECT_SKIPS;
    if (site->kind == WS_LOAD)
        return EFFECT_FILLS;
    if ((site->space == WS_LOCAL ? g->l1.local_write : g->l1.write) == WRITE_EVICT)
        return EFFECT_INVALIDATES;
    if (g->l1.write_allocate == ALLOCATE_NONE)
        return EFFECT_NONE;
    return g->l1.write_allocate == ALLOCATE_FETCH ? EFFECT_FILLS : EFFECT_WRITES;
}

void l1_history_add(l1_history *h, const request *q, const l1_outcome *outcomes) {
    if (q->site->kind == WS_ATOMIC)
        return;
    l1_batch *batch = &h->sms[q->warp.sm];
    uint8_t effect = (uint8_t)effect_of(h->gpu, q->site);
    for (uint32_t i = 0; i < q->line_count; i++) {
        const l1_outcome *o = &outcomes[i];
        batch->accesses[batch->count++] = (l1_access){
            .line = q->lines[i].line,
            .site = q->site_number,
            .slot = o->slot,
            .granules = q->lines[i].granules,
            .sectors = (uint8_t)q->lines[i].sectors,
            .hits = o->hits,
            .misses = o->misses,
            .effect = effect,
            .is_global_load = is_global_load(q->site),
            .allocated = o->missed && o->slot != NO_SLOT,
            .victim = o->victim,
            .bypassed = o->bypassed,
        };
        if (batch->count == BATCH_ACCESSES)
            l1_history_flush(h, q->warp.sm);
    }
}

static void stack_access(const l1_history *h, lru_stack *stack, l1_access *a) {
    a->found = (stack_use){(sector_needs){0} + NEVER_USED, NEVER_USED};
    if (a->effect == EFFECT_FILLS || a->effect == EFFECT_WRITES)
        a->found = lru_stack_use(stack, a->number, h->own_lines);
    if (a->effect == EFFECT_FILLS)
        lru_stack_fill(stack, a->number, a->sectors);
    else if (a->effect == EFFECT_WRITES)
        lru_stack_write(stack, a->number, h->layout, a->sectors, a->granules);
    else if (a->effect == EFFECT_INVALIDATES && stack->lines.items[a->number].stamp)
        a->found.needs = lru_stack_invalidate(stack, a->number, a->sectors);
}

static void find_invalidated(l1_batch *batch, l1_access *a) {
    VECTOR_COVER(batch->filled, (size_t)a->slot + 1);
    uint8_t *filled = &batch->filled.items[a->slot], misses = a->is_global_load ? a->misses : 0;
    uint8_t before = a->allocated ? 0 : *filled;
    a->invalidated = before & misses;
    *filled = before | misses;
}

void l1_history_flush(l1_history *h, uint32_t sm) {
    l1_batch *batch = &h->sms[sm];
    if (!batch->count)
        return;
    l1_access *end = batch->accesses + batch->count;
    for (l1_access *a = batch->accesses; a < end; a++)
        line_index_prefetch(&batch->index, a->line);
    for (l1_access *a = batch->accesses; a < end; a++)
        a->number = a->effect == EFFECT_SKIPS ? 0 : line_index_of(&batch->index, a->line);
    if (h->keeps_stacks) {
        VECTOR_COVER(batch->stack.lines, batch->index.lines.count);
        for (l1_access *a = batch->accesses; a < end; a++)
            __builtin_prefetch(batch->stack.lines.items + a->number);
        for (l1_access *a = batch->accesses; a < end; a++) {
            stack_access(h, &batch->stack, a);
            if (a->misses && a->slot != NO_SLOT)
                find_invalidated(batch, a);
        }
    }
    h->visit(h->context, batch);
    batch->count = 0;
}

uint64_t l1_history_bytes(const l1_history *h) {
    uint64_t bytes = 0;
    for (const l1_batch *batch = h->sms; batch < h->sms + h->gpu->sms; batch++)
        bytes += line_index_bytes(&batch->index) + lru_stack_bytes(&batch->stack) +
                 VECTOR_BYTES(batch->filled);
    return bytes;
}
