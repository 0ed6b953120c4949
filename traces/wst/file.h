// The outer layer of a .wst file: a header, checksummed zstd frames, a trailer. See docs/format.md.
#pragma once

#include "traces/trace.h"
#include "traces/wst/bytes.h"

enum {
    WST_VERSION = 1,
    WST_HEADER_BYTES = TRACE_SIGNATURE_BYTES + 4,
    WST_TRAILER_BYTES = 24,
    WST_MAX_PAYLOAD_BYTES = 1 << 20,
    WST_MAX_FRAME_BYTES = WST_MAX_PAYLOAD_BYTES + (1 << 16),
    WST_MAX_BLOB_BYTES = 1 << 30,
    // Zeros after a payload in memory, so that one record's bits can be read unchecked.
    WST_PAYLOAD_SLACK = 512,
};

// Both are zstd skippable frames, so `zstd -t` can test a trace.
#define WST_SIGNATURE "\x57\x2a\x4d\x18\x10\0\0\0warpsight\r\n\x1a"
#define WST_TRAILER_MARK "\x58\x2a\x4d\x18\x10\0\0\0"

// The first byte of a payload. All but records are blobs: bytes that may span several frames.
typedef enum {
    WST_RECORDS = 'R',
    WST_INDEX = 'I',
    WST_JOURNAL = 'J',
    WST_CATALOG = 'C',
} wst_frame_type;

typedef struct {
    uint64_t offset, bytes;
} wst_extent;

typedef struct {
    byte_reader stored;  // the zstd frame
    byte_reader payload; // after the type
    wst_frame_type type;
} wst_frame;

// The checksum that ends a zstd frame.
static inline uint32_t wst_frame_checksum(const uint8_t *frame_end) {
    uint32_t checksum = 0;
    memcpy(&checksum, frame_end - sizeof checksum, sizeof checksum);
    return checksum;
}

bool wst_damaged(const trace *t, uint64_t offset, const char *cause, ws_error *error);
bool wst_read_bytes(const trace *t, wst_extent extent, void *to, ws_error *error);
// Reads and checks the frame that starts `within`. It is valid until this thread reads another.
bool wst_read_frame(const trace *t, wst_extent within, wst_frame *frame, ws_error *error);
// Joins the payloads of the frames that fill `extent`, and mixes their checksums into one.
bool wst_read_blob(const trace *t, wst_extent extent, wst_frame_type type, byte_buffer *blob,
                   uint64_t *checksum, ws_error *error);
// Checks frame after frame up to `end` or the first damage, whether an index names them or not.
// `journal`, which may be NULL, gets the journal's bytes.
bool wst_walk_frames(const trace *t, uint64_t end, byte_buffer *journal, ws_error *error);
