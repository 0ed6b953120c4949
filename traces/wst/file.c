#include "traces/wst/file.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>

enum {
    // In a zstd frame header: the byte after the magic number, and its checksum flag.
    DESCRIPTOR_AT = 4,
    HAS_CHECKSUM = 4,
    // Most frames are smaller, and so are read in one step even where their size is not known.
    FIRST_READ_BYTES = 1 << 16,
};

static _Thread_local struct {
    ZSTD_DCtx *zstd;
    byte_buffer stored, payload;
} scratch;

bool wst_damaged(const trace *t, uint64_t offset, const char *cause, ws_error *error) {
    return FAIL(error,
                "%s: damaged at byte %" PRIu64 ": %s. `warpsight check --recover -o NEW.wst` "
                "saves the launches that are whole",
                t->name, offset, cause);
}

bool wst_read_bytes(const trace *t, wst_extent extent, void *to, ws_error *error) {
    if (extent.offset > t->file_bytes || extent.bytes > t->file_bytes - extent.offset)
        return wst_damaged(t, extent.offset, "this lies past the end of the file", error);
    ssize_t got = pread(t->descriptor, to, extent.bytes, (off_t)extent.offset);
    if (got < 0)
        return FAIL(error, "%s: cannot read byte %" PRIu64 ": %s", t->name, extent.offset,
                    strerror(errno));
    return (uint64_t)got == extent.bytes ||
           wst_damaged(t, extent.offset, "the file shrank while it was read", error);
}

static bool read_stored(const trace *t, wst_extent within, size_t *bytes, ws_error *error) {
    const uint64_t attempts[] = {FIRST_READ_BYTES, WST_MAX_FRAME_BYTES};
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        wst_extent part = {within.offset, MIN(within.bytes, attempts[i])};
        VECTOR_RESERVE(scratch.stored, part.bytes);
        if (!wst_read_bytes(t, part, scratch.stored.items, error))
            return false;
        *bytes = ZSTD_findFrameCompressedSize(scratch.stored.items, part.bytes);
        if (!ZSTD_isError(*bytes))
            return true;
    }
    return wst_damaged(t, within.offset, "no whole frame starts here", error);
}

bool wst_read_frame(const trace *t, wst_extent within, wst_frame *frame, ws_error *error) {
    size_t stored_bytes = 0;
    if (!read_stored(t, within, &stored_bytes, error))
        return false;
    const uint8_t *stored = scratch.stored.items;
    unsigned long long bytes = ZSTD_getFrameContentSize(stored, stored_bytes);
    if (bytes == 0 || bytes > WST_MAX_PAYLOAD_BYTES || !(stored[DESCRIPTOR_AT] & HAS_CHECKSUM))
        return wst_damaged(t, within.offset, "a frame needs a checksum and a size of at most 1 MiB",
                           error);
    if (!scratch.zstd && !(scratch.zstd = ZSTD_createDCtx()))
        return FAIL(error, "out of memory");
    VECTOR_RESERVE(scratch.payload, bytes + WST_PAYLOAD_SLACK);
    uint8_t *payload = scratch.payload.items;
    size_t result = ZSTD_decompressDCtx(scratch.zstd, payload, bytes, stored, stored_bytes);
    if (ZSTD_isError(result))
        return wst_damaged(t, within.offset, ZSTD_getErrorName(result), error);
    memset(payload + bytes, 0, WST_PAYLOAD_SLACK);
    *frame = (wst_frame){.stored = {stored, stored + stored_bytes, false},
                         .payload = {payload + 1, payload + bytes, false},
                         .type = payload[0]};
    return true;
}

bool wst_read_blob(const trace *t, wst_extent extent, wst_frame_type type, byte_buffer *blob,
                   uint64_t *checksum, ws_error *error) {
    VECTOR_RESERVE(*blob, 0);
    while (extent.bytes) {
        wst_frame frame;
        if (!wst_read_frame(t, extent, &frame, error))
            return false;
        if (frame.type != type)
            return wst_damaged(t, extent.offset, "a frame of the wrong type", error);
        if (blob->count + bytes_left(&frame.payload) > WST_MAX_BLOB_BYTES)
            return wst_damaged(t, extent.offset, "an index or catalog of over 1 GiB", error);
        put_bytes(blob, frame.payload.at, bytes_left(&frame.payload));
        *checksum = *checksum << 32 ^ *checksum >> 31 ^ wst_frame_checksum(frame.stored.end);
        extent.offset += bytes_left(&frame.stored);
        extent.bytes -= bytes_left(&frame.stored);
    }
    return true;
}

bool wst_walk_frames(const trace *t, uint64_t end, byte_buffer *journal, ws_error *error) {
    for (uint64_t at = WST_HEADER_BYTES; at < end;) {
        wst_frame frame;
        if (!wst_read_frame(t, (wst_extent){at, end - at}, &frame, error))
            return false;
        if (journal && frame.type == WST_JOURNAL && journal->count < WST_MAX_BLOB_BYTES)
            put_bytes(journal, frame.payload.at, bytes_left(&frame.payload));
        at += bytes_left(&frame.stored);
    }
    return true;
}
