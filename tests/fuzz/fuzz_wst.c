// The .wst reader, past its checksums: zstd is made to ignore them, and the seeds' frames are
// stored all but uncompressed, so mutations land in the payloads.
#include "tests/fuzz/harness.h"
#include "traces/launch_reader.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

enum { MOST_BLOCKS = 64 };

// The linker sends calls of ZSTD_createDCtx here.
ZSTD_DCtx *create_checking_context(void) __asm__("__real_ZSTD_createDCtx");
ZSTD_DCtx *create_trusting_context(void) __asm__("__wrap_ZSTD_createDCtx");

ZSTD_DCtx *create_trusting_context(void) {
    ZSTD_DCtx *zstd = create_checking_context();
    ZSTD_DCtx_setParameter(zstd, ZSTD_d_forceIgnoreChecksum, ZSTD_d_ignoreChecksum);
    return zstd;
}

static void use_run(const trace *t, size_t launch, const record_run *run) {
    FOR_EACH_RECORD (r, run) {
        ws_record full;
        record_unpack(r, &full);
        if (!full.mask || full.site >= trace_kernel_of(t, launch)->sites.count)
            abort();
    }
}

static void read_warps(const trace *t, size_t launch) {
    ws_error error;
    launch_reader *reader = launch_reader_open(t, launch, &error);
    if (!reader)
        return;
    warp_cursor cursor = {0};
    uint32_t warps = launch_block_warps(&t->launches.items[launch].info);
    for (uint64_t i = 0; i < MIN(launch_reader_block_count(reader), MOST_BLOCKS) * warps; i++) {
        bool ok = warp_cursor_start(reader, &cursor, launch_reader_block(reader, i / warps),
                                    (uint32_t)(i % warps), &error);
        for (; ok && cursor.run.begin != cursor.run.end;
             ok = warp_cursor_advance(reader, &cursor, &error))
            use_run(t, launch, &cursor.run);
    }
    warp_cursor_free(&cursor);
    launch_reader_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    ws_error error;
    trace *t = trace_salvage(fuzz_file(data, bytes), &error);
    if (!t)
        return 0;
    trace_verify(t, &error);
    for (size_t i = 0; i < t->launches.count; i++)
        read_warps(t, i);
    size_t lost = 0;
    ws_writer *writer = ws_writer_open("/dev/null", "fuzz", 1, &error);
    trace_copy(writer, t, &lost, &error);
    ws_writer_close(writer, &error);
    trace_close(t);
    return 0;
}
