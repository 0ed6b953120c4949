// The requests that an SM has issued of late. The L1 that sets the pace serves each at once. The
// others, and then the observer, go through them a batch at a time, which keeps the code and the
// tags of each in the CPU's cache.
#pragma once

#include "analyzer/replay/sm.h"

ALWAYS_INLINE uint32_t use_row(sm_context *context, uint32_t row) {
    if (!atomic_load_explicit(&context->row_is_used[row], memory_order_relaxed))
        atomic_store_explicit(&context->row_is_used[row], true, memory_order_relaxed);
    return row;
}

// What does not depend on a policy is counted in the first hierarchy's rows alone.
ALWAYS_INLINE void count_traffic(counters *counts, const ws_site *site, bool is_request,
                                 uint32_t sectors) {
    traffic_kind kind = site->space != WS_LOCAL
                            ? (traffic_kind)site->kind
                            : (site->kind == WS_LOAD ? LOCAL_LOAD : LOCAL_STORE);
    counts->traffic[kind].requests += is_request;
    counts->traffic[kind].sectors += sectors;
}

// Returns a request with these lines, and nothing else filled in.
ALWAYS_INLINE request *batch_add(request_batch *batch, coalesced found) {
    VECTOR_RESERVE(batch->requests, 1);
    request *q = &batch->requests.items[batch->requests.count++];
    q->lines = coalesced_copy(found, batch->lines + batch->line_count);
    q->line_count = found.count;
    batch->line_count += found.count;
    return q;
}

// Has the first L1 serve a request of the batch, and returns when it is done.
ALWAYS_INLINE uint64_t batch_set_pace(sm_state *sm, sm_worker *worker, const request *q) {
    sm->l1s->outcomes = worker->batch.outcomes + (q->lines - worker->batch.lines);
    return sm->l1s->serve(sm->l1s, q, 1, worker->rows[0]);
}

// The same for the last one, a global request, once it is cut into a request for each array.
uint64_t batch_set_pace_by_array(sm_state *sm, sm_context *context, sm_worker *worker);
// Hands the batch to the rest, and empties it.
void batch_finish(sm_state *sm, const sm_context *context, sm_worker *worker);
