#include "tests/support/built_trace.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

built_trace build_trace(void) {
    built_trace b = {.descriptor = memfd_create("trace", 0)};
    snprintf(b.path, sizeof b.path, "/proc/self/fd/%d", b.descriptor);
    ws_error error;
    assert_ok(b.writer = ws_writer_open(b.path, "test", 1, &error), error);
    return b;
}

uint32_t build_kernel(built_trace *b, const char *name, const ws_site *sites, size_t count) {
    uint32_t kernel = ws_write_kernel(b->writer, name);
    for (size_t i = 0; i < count; i++)
        ws_write_site(b->writer, kernel, &sites[i]);
    return kernel;
}

static void end_launch(built_trace *b) {
    if (!b->launch)
        return;
    ws_error error;
    ws_stream_close(b->stream);
    assert_ok(ws_launch_end(b->launch, &error), error);
    b->launch = NULL;
}

void build_launch(built_trace *b, const ws_launch *launch) {
    end_launch(b);
    b->launch = ws_launch_begin(b->writer, launch);
    b->stream = ws_stream_open(b->launch);
}

void build_strided(built_trace *b, uint64_t block, uint32_t warp, uint32_t site, uint32_t mask,
                   uint64_t base, int64_t stride) {
    ws_record full = {.site = site, .mask = mask};
    for (uint64_t lane = 0; lane < WS_LANES; lane++)
        full.address[lane] = base + lane * (uint64_t)stride;
    ws_stream_write(b->stream, &(ws_warp){block, warp, WS_UNKNOWN_SM}, &full);
}

void build_close(built_trace *b) {
    ws_error error;
    end_launch(b);
    assert_ok(ws_writer_close(b->writer, &error), error);
}

trace *build_finish(built_trace *b) {
    build_close(b);
    ws_error error;
    trace *t = trace_open(b->path, &error);
    assert_ok(t, error);
    close(b->descriptor);
    return t;
}
