#include "analyzer/divergence/walk.h"

#include <omp.h>

// About a frame's worth, so that threads seldom wait for the same frame.
enum { CHUNK_RECORDS = 1 << 14 };

void walk_advance(block_walk *walk, uint32_t warp) {
    ws_error error;
    if (!warp_cursor_advance(walk->reader, &walk->cursors[warp], &error))
        failure_record(walk->failure, &error);
}

static void visit_block(block_walk *walk, uint64_t ordinal, block_visitor *visit, void *context) {
    ws_error error;
    if (walk->failure->happened)
        return;
    uint64_t block = launch_reader_block(walk->reader, ordinal);
    if (block_cursors_start(walk->reader, walk->cursors, block, NULL, NULL, &error))
        visit(context, walk);
    else
        failure_record(walk->failure, &error);
}

bool launch_walk(const trace *t, size_t launch, bool parallel, block_visitor *visit, void *context,
                 ws_error *error) {
    launch_reader *reader = launch_reader_open(t, launch, error);
    if (!reader)
        return false;
    const trace_launch *l = &t->launches.items[launch];
    uint64_t blocks = launch_reader_block_count(reader);
    uint64_t chunk = blocks * CHUNK_RECORDS / (l->records + 1) + 1;
    shared_failure failure = {0};
#pragma omp parallel if (parallel && chunk < blocks)
    {
        block_walk walk = {reader, &failure, omp_get_thread_num(),
                           .warps = launch_block_warps(&l->info)};
#pragma omp for schedule(monotonic : dynamic, chunk) nowait
        for (uint64_t ordinal = 0; ordinal < blocks; ordinal++)
            visit_block(&walk, ordinal, visit, context);
        for (uint32_t warp = 0; warp < walk.warps; warp++)
            warp_cursor_free(&walk.cursors[warp]);
    }
    launch_reader_close(reader);
    return failure_report(&failure, error);
}
