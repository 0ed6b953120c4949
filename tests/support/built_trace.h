// cmocka, and traces that a test writes record by record. Any failure fails the test.
#pragma once

#include "traces/launch_reader.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if (!(call)) {                                                                             \
            fail_msg("%s", (error).message);                                                       \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

typedef struct {
    char path[32]; // of a file in memory, which lasts until `descriptor` is closed
    int descriptor;
    ws_writer *writer;
    ws_open_launch *launch;
    ws_stream *stream;
} built_trace;

built_trace build_trace(void);
// Returns the kernel's number. Its sites are numbered as in `sites`.
uint32_t build_kernel(built_trace *b, const char *name, const ws_site *sites, size_t count);
// Ends the launch before it, if there is one.
void build_launch(built_trace *b, const ws_launch *launch);
// A record whose active lanes have addresses base + lane * stride.
void build_strided(built_trace *b, uint64_t block, uint32_t warp, uint32_t site, uint32_t mask,
                   uint64_t base, int64_t stride);
void build_close(built_trace *b);
// Closes the trace and opens it for reading.
trace *build_finish(built_trace *b);
