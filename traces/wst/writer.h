// What the writer shares with its streams, and with the tools that copy frames.
#pragma once

#include "traces/wst/index.h"

#include <pthread.h>
#include <zstd.h>

typedef struct {
    ZSTD_CCtx *zstd;
    byte_buffer frame;
} frame_compressor;

struct ws_writer {
    pthread_mutex_t lock; // guards all below, and the open launches
    char *path;
    int descriptor, level;
    uint32_t stage_shift; // streams sort and compress 2^this times less at a time: quicker, larger
    uint64_t bytes, next_sequence;
    byte_buffer catalog;
    size_t journaled;             // bytes of the catalog that are in the file already
    VECTOR(uint32_t) site_counts; // by kernel
    frame_compressor compressor;
    bool failed;
    ws_error failure;
};

struct ws_open_launch {
    ws_writer *writer;
    trace_launch entry;
    launch_index index;
    bool possible;
};

// Makes `compressor->frame` from a type and parts. If the type is WST_RECORDS, the parts' lengths
// go first. Returns zstd's complaint, or NULL.
const char *compress_frame(frame_compressor *compressor, int level, wst_frame_type type,
                           const byte_buffer *parts, size_t count);
void frame_compressor_free(frame_compressor *compressor);

void writer_fail(ws_writer *writer, const char *cause);
// Appends a compressed frame that holds `runs`.
void launch_add_frame(ws_open_launch *launch, byte_reader frame, const stored_run *runs,
                      size_t run_count);
void launch_add_totals(ws_open_launch *launch, uint64_t records, uint32_t sites);
