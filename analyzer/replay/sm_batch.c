#include "analyzer/replay/sm_batch.h"

static uint32_t array_of(const sm_context *context, sm_worker *worker, const line_access *part) {
    uint64_t address = part_address(worker->coalescer->layout, context->launch, *part);
    return array_at(&context->arrays, address, &worker->recent_array);
}

// Only the first part counts as a request.
uint64_t batch_set_pace_by_array(sm_state *sm, sm_context *context, sm_worker *worker) {
    request_batch *batch = &worker->batch;
    request q = batch->requests.items[--batch->requests.count];
    const line_access *begin = q.lines, *end = begin + q.line_count;
    uint64_t done = 0;
    for (; q.lines < end; q.lines += q.line_count) {
        q.row = use_row(context, array_of(context, worker, q.lines));
        q.line_count = 1;
        while (q.lines + q.line_count < end &&
               array_of(context, worker, q.lines + q.line_count) == q.row)
            q.line_count++;
        VECTOR_PUSH(batch->requests, q);
        count_traffic(&worker->rows[0][q.row], q.site, q.lines == begin,
                      sectors_of(q.lines, q.line_count));
        uint64_t part_done = batch_set_pace(sm, worker, &q);
        done = MAX(done, part_done);
    }
    return done;
}

static void record_future(const l1_cache *l1, const request *requests, size_t count) {
    for (const request *q = requests; q < requests + count; q++)
        if (!l1->absent && !site_goes_past_l1(q->site->kind, q->site->hints))
            for (uint32_t i = 0; i < q->line_count; i++)
                future_record(l1->future, q->lines[i].line);
}

void batch_finish(sm_state *sm, const sm_context *context, sm_worker *worker) {
    request_batch *batch = &worker->batch;
    const request *requests = batch->requests.items;
    size_t count = batch->requests.count;
    if (sm->l1s->records_future)
        record_future(sm->l1s, requests, count);
    for (size_t h = 1; count && h < context->hierarchies; h++) {
        sm->l1s[h].outcomes = batch->outcomes;
        sm->l1s[h].serve(&sm->l1s[h], requests, count, worker->rows[h]);
    }
    const replay_job *job = context->job;
    for (size_t i = 0; job->observer.on_request && i < count; i++)
        job->observer.on_request(job->context, &requests[i],
                                 batch->outcomes + (requests[i].lines - batch->lines));
    batch->requests.count = batch->line_count = 0;
}
