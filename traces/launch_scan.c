#include "base/parallel.h"
#include "traces/launch_reader.h"
#include "traces/wst/index.h"

#include <omp.h>

static void visit_runs(const decoded_frame *frame, uint32_t block_warps, run_visitor *visit,
                       void *context, int thread) {
    for (size_t i = 0; i < frame->runs.count; i++) {
        const stored_run *stored = &frame->runs.items[i];
        record_run run = {{stored->warp_number / block_warps,
                           (uint32_t)(stored->warp_number % block_warps), stored->sm},
                          (const record *)(frame->words.items + stored->begin),
                          (const record *)(frame->words.items + stored->end)};
        visit(context, thread, &run);
    }
}

bool launch_scan(const trace *t, size_t launch, run_visitor *visit, void *context,
                 ws_error *error) {
    launch_index index = {0};
    if (!index_read(t, launch, &index, error)) {
        index_free(&index);
        return false;
    }
    uint32_t block_warps = launch_block_warps(&t->launches.items[launch].info);
    shared_failure failure = {0};
#pragma omp parallel if (index.frames.count > 1)
    {
        decoded_frame frame = {0};
#pragma omp for schedule(dynamic) nowait
        for (size_t i = 0; i < index.frames.count; i++) {
            wst_frame stored;
            ws_error cause;
            if (failure.happened)
                continue;
            if (index_read_frame(t, launch, index.frames.items[i], &stored, &frame, &cause))
                visit_runs(&frame, block_warps, visit, context, omp_get_thread_num());
            else
                failure_record(&failure, &cause);
        }
        decoded_frame_free(&frame);
    }
    index_free(&index);
    return failure_report(&failure, error);
}
