// The three libraries are called directly. libarchive ignores gzip's checksum, and goes on
// unpacking while the data looks compressed, which a .wst file does.
#include "traces/import/decoder.h"

#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <lzma.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum { BLOCK_BYTES = 64 << 10, GZIP_ONLY = 16 + MAX_WBITS, MAX_WINDOW_BITS = 29 };

// Moves bytes from the decoder's `in` to its `out`. Returns NULL, or what is wrong with them.
typedef const char *decoder_step(decoder *d);

struct decoder {
    file_span span;
    uint64_t consumed;
    decoder_step *step;
    bool at_end; // of the file
    bool whole;  // the data may end here
    uint8_t *in, *out;
    size_t in_bytes, out_bytes;
    z_stream gzip;
    lzma_stream xz;
    ZSTD_DCtx *zstd;
    uint8_t block[BLOCK_BYTES];
};

static void advance(decoder *d, size_t taken, size_t made) {
    d->in += taken;
    d->in_bytes -= taken;
    d->out += made;
    d->out_bytes -= made;
}

static const char *step_plain(decoder *d) {
    size_t bytes = MIN(d->in_bytes, d->out_bytes);
    memcpy(d->out, d->in, bytes);
    advance(d, bytes, bytes);
    return NULL;
}

static const char *step_gzip(decoder *d) {
    z_stream *z = &d->gzip;
    z->next_in = d->in;
    z->avail_in = (uInt)d->in_bytes;
    z->next_out = d->out;
    z->avail_out = (uInt)d->out_bytes;
    int status = inflate(z, Z_NO_FLUSH);
    advance(d, d->in_bytes - z->avail_in, d->out_bytes - z->avail_out);
    d->whole = status == Z_STREAM_END;
    if (d->whole)
        status = inflateReset(z);
    return status == Z_OK || status == Z_BUF_ERROR ? NULL : z->msg ? z->msg : zError(status);
}

static const char *step_xz(decoder *d) {
    lzma_stream *x = &d->xz;
    x->next_in = d->in;
    x->avail_in = d->in_bytes;
    x->next_out = d->out;
    x->avail_out = d->out_bytes;
    lzma_ret status = lzma_code(x, d->at_end ? LZMA_FINISH : LZMA_RUN);
    advance(d, d->in_bytes - x->avail_in, d->out_bytes - x->avail_out);
    d->whole = status == LZMA_STREAM_END;
    if (status == LZMA_MEMLIMIT_ERROR || status == LZMA_MEM_ERROR)
        return "its dictionary is larger than the memory, or than the limit of 512 MiB";
    return d->whole || status == LZMA_OK || status == LZMA_BUF_ERROR ? NULL : "corrupt xz data";
}

static const char *step_zstd(decoder *d) {
    ZSTD_inBuffer in = {d->in, d->in_bytes, 0};
    ZSTD_outBuffer out = {d->out, d->out_bytes, 0};
    size_t wanted = ZSTD_decompressStream(d->zstd, &out, &in);
    advance(d, in.pos, out.pos);
    d->whole = wanted == 0;
    return ZSTD_isError(wanted) ? ZSTD_getErrorName(wanted) : NULL;
}

static bool read_block(decoder *d, ws_error *error) {
    size_t wanted = d->span.seekable ? MIN(BLOCK_BYTES, d->span.bytes - d->consumed) : BLOCK_BYTES;
    d->in = d->block;
    while (d->in_bytes < wanted) {
        uint8_t *to = d->block + d->in_bytes;
        ssize_t got = d->span.seekable ? pread(d->span.descriptor, to, wanted - d->in_bytes,
                                               (off_t)(d->span.offset + d->consumed))
                                       : read(d->span.descriptor, to, wanted - d->in_bytes);
        if (got < 0)
            return FAIL(error, "cannot read: %s", strerror(errno));
        if (got == 0)
            break;
        d->in_bytes += (size_t)got;
        d->consumed += (size_t)got;
    }
    d->at_end = d->in_bytes < BLOCK_BYTES;
    return true;
}

static bool has_magic(const decoder *d, const char *magic) {
    return d->in_bytes >= strlen(magic) && memcmp(d->in, magic, strlen(magic)) == 0;
}

static bool choose_step(decoder *d) {
    if (has_magic(d, "\x1f\x8b\x08")) {
        d->step = step_gzip;
        return inflateInit2(&d->gzip, GZIP_ONLY) == Z_OK;
    }
    if (has_magic(d, "\3757zXZ")) {
        d->step = step_xz;
        uint64_t limit = (UINT64_C(1) << MAX_WINDOW_BITS) + (1 << 20);
        return lzma_stream_decoder(&d->xz, limit, LZMA_CONCATENATED) == LZMA_OK;
    }
    // The second is the skippable frame with which pzstd starts.
    if (has_magic(d, "\x28\xb5\x2f\xfd") || has_magic(d, "\x50\x2a\x4d\x18")) {
        d->step = step_zstd;
        d->zstd = ZSTD_createDCtx();
        return d->zstd &&
               !ZSTD_isError(ZSTD_DCtx_setParameter(d->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_BITS));
    }
    d->step = step_plain;
    return d->whole = true;
}

decoder *decoder_open(file_span span, ws_error *error) {
    decoder *d = NEW(decoder, 1);
    d->span = span;
    if (read_block(d, error) && (choose_step(d) || FAIL(error, "out of memory")))
        return d;
    decoder_close(d);
    return NULL;
}

void decoder_close(decoder *d) {
    inflateEnd(&d->gzip);
    lzma_end(&d->xz);
    ZSTD_freeDCtx(d->zstd);
    free(d);
}

static bool fill(decoder *d, ws_error *error) {
    while (d->out_bytes) {
        if (!d->in_bytes && !d->at_end && !read_block(d, error))
            return false;
        if (!d->in_bytes && d->whole)
            break;
        size_t before = d->in_bytes + d->out_bytes;
        const char *fault = d->step(d);
        if (fault)
            return FAIL(error, "the compressed data is damaged at or before byte %" PRIu64 ": %s",
                        d->consumed - d->in_bytes, fault);
        if (d->in_bytes + d->out_bytes == before && !d->whole)
            return FAIL(error, "the compressed data is cut: it ends early, at byte %" PRIu64,
                        d->consumed);
    }
    return true;
}

ssize_t decoder_read(decoder *d, char *buffer, size_t bytes, ws_error *error) {
    d->out = (uint8_t *)buffer;
    d->out_bytes = bytes;
    return fill(d, error) ? (ssize_t)(bytes - d->out_bytes) : -1;
}

bool decoder_is_compressed(const decoder *d) {
    return d->step != step_plain;
}

uint64_t decoder_consumed(const decoder *d) {
    return d->consumed;
}
