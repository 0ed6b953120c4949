#include "traces/launch_reader.h"
#include "traces/wst/file.h"

#include <stdatomic.h>

static void count_records(void *context, int thread, const record_run *run) {
    (void)thread;
    uint64_t count = 0;
    FOR_EACH_RECORD (r, run)
        count++;
    atomic_fetch_add((atomic_uint_least64_t *)context, count);
}

bool trace_verify(const trace *t, ws_error *error) {
    if (!wst_walk_frames(t, t->file_bytes - WST_TRAILER_BYTES, NULL, error))
        return false;
    for (size_t launch = 0; launch < t->launches.count; launch++) {
        const trace_launch *l = &t->launches.items[launch];
        atomic_uint_least64_t records = 0;
        if (!launch_scan(t, launch, count_records, &records, error))
            return false;
        if (records != l->records)
            return wst_damaged(t, l->index_offset, "a launch has lost or gained records", error);
    }
    return true;
}
