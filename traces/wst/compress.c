#include "traces/wst/writer.h"

// A column this long repays a zstd block, and so Huffman codes, of its own.
enum { OWN_BLOCK_BYTES = 400 };
enum { HASTY_HASH_LOG = 8, HASTY_MIN_MATCH = 7 };

static size_t feed(ZSTD_CCtx *zstd, ZSTD_outBuffer *out, const void *data, size_t bytes,
                   ZSTD_EndDirective directive) {
    return ZSTD_compressStream2(zstd, out, &(ZSTD_inBuffer){data, bytes, 0}, directive);
}

const char *compress_frame(frame_compressor *c, int level, wst_frame_type type,
                           const byte_buffer *parts, size_t count) {
    if (!c->zstd && !(c->zstd = ZSTD_createCCtx()))
        return "out of memory";
    byte_buffer head = {0};
    put_varint(&head, type);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (type == WST_RECORDS)
            put_varint(&head, parts[i].count);
        total += parts[i].count;
    }
    ZSTD_CCtx_reset(c->zstd, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(c->zstd, ZSTD_c_compressionLevel, level);
    // Scattered addresses have only chance repeats, and at the fastest level finding those would
    // take half of the time. A tiny table finds few; 0 is zstd's own choice.
    bool hasty = level == 1 && type == WST_RECORDS && parts[COLUMN_OF_BITS].count > total / 2;
    ZSTD_CCtx_setParameter(c->zstd, ZSTD_c_hashLog, hasty ? HASTY_HASH_LOG : 0);
    ZSTD_CCtx_setParameter(c->zstd, ZSTD_c_minMatch, hasty ? HASTY_MIN_MATCH : 0);
    ZSTD_CCtx_setParameter(c->zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(c->zstd, head.count + total);

    // With room for the worst case, each call takes all of its input.
    size_t room = ZSTD_compressBound(head.count + total) + count * OWN_BLOCK_BYTES;
    c->frame.count = 0;
    VECTOR_RESERVE(c->frame, room);
    ZSTD_outBuffer out = {c->frame.items, room, 0};
    size_t result = feed(c->zstd, &out, head.items, head.count, ZSTD_e_continue);
    free(head.items);
    for (size_t i = 0; i < count && !ZSTD_isError(result); i++) {
        bool last = i + 1 == count;
        bool apart = !last && MAX(parts[i].count, parts[i + 1].count) >= OWN_BLOCK_BYTES;
        result = feed(c->zstd, &out, parts[i].items, parts[i].count,
                      last ? ZSTD_e_end : (apart ? ZSTD_e_flush : ZSTD_e_continue));
    }
    c->frame.count = out.pos;
    return result ? ZSTD_getErrorName(result) : NULL;
}

void frame_compressor_free(frame_compressor *c) {
    ZSTD_freeCCtx(c->zstd);
    free(c->frame.items);
}
