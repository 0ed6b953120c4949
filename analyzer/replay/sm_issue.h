// Issuing one record: its lanes become lines or wavefronts, and go to L1 or shared memory.
#pragma once

#include "analyzer/caches/l1_serve.h"
#include "analyzer/replay/sm_batch.h"

// One SM's stint on a thread. The first two members are constants wherever it is used.
typedef struct {
    cache_form form; // of the first L1, if it is usual; FORM_ANY_WAYS will do for every L1
    bool alone;      // nothing needs a batch, and there is one row of counters
    sm_state *sm;
    sm_context *context;
    sm_worker *worker;
} stint;

// The record being issued. Where `does` is a constant, the code for all else falls away.
typedef struct {
    uint32_t warp;
    const record *record;
    const ws_site *site;
    ws_site does; // the site's kind, space and hints
} instruction;

// By array, a global request's row depends on its lines.
ALWAYS_INLINE uint32_t row_of(const stint *s, const instruction *i) {
    const sm_state *sm = s->sm;
    sm_context *context = s->context;
    switch (s->alone ? ROWS_ONE : context->job->rows) {
    case ROWS_BY_SITE:
        return use_row(context, i->record->site);
    case ROWS_BY_ARRAY:
        return use_row(context, i->does.space == WS_SMEM ? SMEM_ROW(context->job->arrays)
                                                         : LOCAL_MEMORY_ROW(context->job->arrays));
    case ROWS_BY_SM:
        return use_row(context, sm->number);
    case ROWS_BY_BLOCK:
        return use_row(context, (uint32_t)sm->slots[sm->block_of[i->warp]].ordinal);
    case ROWS_BY_TIME:
        return use_row(context, time_row(sm->clock - context->start_time));
    default:
        return 0;
    }
}

ALWAYS_INLINE request *add_to_batch(const stint *s, const instruction *i, coalesced found) {
    const sm_state *sm = s->sm;
    if (UNLIKELY(s->worker->batch.line_count >= BATCH_LINES))
        batch_finish(s->sm, s->context, s->worker);
    request *q = batch_add(&s->worker->batch, found);
    q->site = i->site;
    q->site_number = i->record->site;
    q->first_address = record_first_address(i->record);
    q->warp.block = sm->warps[i->warp].run.warp.block;
    q->warp.warp = sm->warps[i->warp].run.warp.warp;
    q->warp.sm = sm->number;
    q->block_ordinal = sm->slots[sm->block_of[i->warp]].ordinal;
    q->time = sm->clock;
    q->warp_age = sm->age_of[i->warp];
    q->resident_warps = sm->resident_warps;
    return q;
}

// Returns when the warp has what it asked for.
ALWAYS_INLINE uint64_t serve(const stint *s, const instruction *i, coalesced found,
                             line_in_set first) {
    sm_state *sm = s->sm;
    bool is_usual = s->form != FORM_ANY_WAYS && !(i->does.hints & RARE_HINTS);
    request *batched = NULL;
    if (!s->alone || !is_usual)
        batched = add_to_batch(s, i, found);
    if (!s->alone && UNLIKELY(s->context->job->rows == ROWS_BY_ARRAY) && i->does.space == WS_GLOBAL)
        return batch_set_pace_by_array(sm, s->context, s->worker);
    uint32_t row = row_of(s, i);
    counters *counts = &s->worker->rows[0][row];
    count_traffic(counts, &i->does, true, found.sectors);
    if (!s->alone || !is_usual)
        batched->row = row;
    if (!is_usual)
        return batch_set_pace(sm, s->worker, batched);
    request q = {.site = &i->does,
                 .warp.sm = sm->number,
                 .time = sm->clock,
                 .row = row,
                 .lines = found.lines,
                 .line_count = found.count};
    return l1_serve(sm->l1s, &q, found.base_line, first, counts, s->form, true);
}

// Finding a record's first set is a long chain of dependent steps. Begun as soon as the record is
// next, it runs beside other warps' look-ups, and the set is in the CPU's cache when it is wanted.
ALWAYS_INLINE void foresee(const stint *s, uint64_t warp, const record *r) {
    const ws_site *site = &s->context->sites[r->site];
    foresight *f = &s->sm->foreseen[warp];
    bool global = site->space == WS_GLOBAL;
    f->is_plain_load =
        global & (site->kind == WS_LOAD) & !(site->hints & ~(uint32_t)WS_HINT_READ_ONLY);
    f->lines.ticket = NO_TICKET;
    if (!global | r->listed)
        return;
    f->first_line =
        coalesce_foresee(s->worker->coalescer, r, site, s->context->global_origin, &f->lines);
    if (s->form == FORM_POOL) {
        f->first_set = pool_set_of(f->first_line);
        __builtin_prefetch(s->sm->l1s->cache.lines + (size_t)f->first_set * POOL_WAYS);
    }
}

ALWAYS_INLINE coalesced coalesce_now(const stint *s, const instruction *i) {
    const sm_context *context = s->context;
    bool local = i->does.space == WS_LOCAL;
    uint64_t slot = s->sm->number * MAX_SM_WARPS + i->warp;
    uint64_t origin = local ? local_origin(context->launch->context, slot) : context->global_origin;
    return coalesce_in_place(s->worker->coalescer, i->record, i->site, local, origin);
}

typedef struct {
    uint64_t done;   // when the warp has what it asked for
    uint32_t cycles; // of issue
} issued;

ALWAYS_INLINE issued issue(const stint *s, const instruction *i) {
    const sm_context *context = s->context;
    if (i->does.kind == WS_BARRIER)
        return (issued){0, 1};
    if (i->does.space == WS_SMEM) {
        uint32_t wavefronts = smem_wavefronts(&s->worker->wavefronts, i->record, i->site);
        if (!(i->does.hints & (WS_HINT_ASYNC | WS_HINT_BULK)))
            s->worker->rows[0][row_of(s, i)].smem_wavefronts[i->does.kind] += wavefronts;
        uint64_t latency = i->does.kind == WS_STORE ? 0 : context->gpu->sm.smem_latency;
        return (issued){s->sm->clock + latency, wavefronts};
    }
    const foresight *foreseen = &s->sm->foreseen[i->warp];
    line_in_set first = {foreseen->first_line, foreseen->first_set};
    coalesced found;
    if (!coalesce_recall(s->worker->coalescer, foreseen->lines, &found)) {
        found = coalesce_now(s, i);
        first = pool_locate(found.base_line + found.lines->line);
    }
    return (issued){serve(s, i, found, first), found.count};
}
