// libarchive undoes xz and zstd. It ignores gzip's checksum, so zlib stands before it.
#include "traces/import/decoder.h"

#include "base/memory.h"

#include <archive.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 64 << 10, GZIP_ONLY = 16 + MAX_WBITS };

struct decoder {
    file_span span;
    uint64_t consumed;
    struct archive *archive;
    bool empty, gzip, inside_gzip_member;
    z_stream zlib;
    ws_error failure; // of a callback, since libarchive replaces their messages with its own
    unsigned char stored[BLOCK_BYTES], inflated[BLOCK_BYTES];
};

// Reads the file's next block into zlib's input, which is left empty at the end of the file.
static bool read_stored(decoder *d) {
    size_t wanted = BLOCK_BYTES, filled = 0;
    if (d->span.seekable)
        wanted = MIN(wanted, d->span.bytes - d->consumed);
    while (filled < wanted) {
        ssize_t got = d->span.seekable
                          ? pread(d->span.descriptor, d->stored + filled, wanted - filled,
                                  (off_t)(d->span.offset + d->consumed))
                          : read(d->span.descriptor, d->stored + filled, wanted - filled);
        if (got < 0)
            return FAIL(&d->failure, "cannot read: %s", strerror(errno));
        if (got == 0)
            break;
        filled += (size_t)got;
        d->consumed += (size_t)got;
    }
    d->zlib.next_in = d->stored;
    d->zlib.avail_in = (uInt)filled;
    return true;
}

static bool damaged(const decoder *d, const char *reason, ws_error *error) {
    return FAIL(error, "the compressed data is cut or damaged, at or before byte %" PRIu64 " (%s)",
                d->consumed, reason ? reason : "no reason given");
}

static bool inflate_some(decoder *d) {
    d->zlib.next_out = d->inflated;
    d->zlib.avail_out = BLOCK_BYTES;
    while (d->zlib.avail_out == BLOCK_BYTES) {
        if (!d->zlib.avail_in && !read_stored(d))
            return false;
        if (!d->zlib.avail_in)
            return !d->inside_gzip_member || damaged(d, "gzip data ends early", &d->failure);
        int status = inflate(&d->zlib, Z_NO_FLUSH);
        d->inside_gzip_member = status == Z_OK;
        if (status != Z_OK && (status != Z_STREAM_END || inflateReset(&d->zlib) != Z_OK))
            return damaged(d, d->zlib.msg, &d->failure);
    }
    return true;
}

static la_ssize_t supply_block(struct archive *archive, void *context, const void **block) {
    (void)archive;
    decoder *d = context;
    if (d->gzip) {
        *block = d->inflated;
        return inflate_some(d) ? BLOCK_BYTES - (la_ssize_t)d->zlib.avail_out : -1;
    }
    if (!d->zlib.avail_in && !read_stored(d))
        return -1;
    *block = d->stored;
    la_ssize_t bytes = d->zlib.avail_in;
    d->zlib.avail_in = 0;
    return bytes;
}

static bool report(const decoder *d, ws_error *error) {
    if (d->failure.message[0])
        return FAIL(error, "%s", d->failure.message);
    return damaged(d, archive_error_string(d->archive), error);
}

static bool start(decoder *d) {
    d->archive = archive_read_new();
    if (!d->archive || inflateInit2(&d->zlib, GZIP_ONLY) != Z_OK)
        return FAIL(&d->failure, "out of memory");
    if (!read_stored(d))
        return false;
    d->gzip = d->zlib.avail_in >= 3 && memcmp(d->stored, "\x1f\x8b\x08", 3) == 0;
    archive_read_support_filter_xz(d->archive);
    archive_read_support_filter_zstd(d->archive);
    archive_read_support_format_empty(d->archive);
    archive_read_support_format_raw(d->archive);
    if (archive_read_open(d->archive, d, NULL, supply_block, NULL) != ARCHIVE_OK)
        return false;
    struct archive_entry *entry;
    int status = archive_read_next_header(d->archive, &entry);
    d->empty = status == ARCHIVE_EOF;
    // A failure before the first byte can pass for an empty file.
    return status == ARCHIVE_OK ||
           (d->empty && !d->failure.message[0] && !archive_error_string(d->archive));
}

decoder *decoder_open(file_span span, ws_error *error) {
    decoder *d = NEW(decoder, 1);
    d->span = span;
    if (start(d))
        return d;
    report(d, error);
    decoder_close(d);
    return NULL;
}

void decoder_close(decoder *d) {
    archive_read_free(d->archive);
    inflateEnd(&d->zlib);
    free(d);
}

ssize_t decoder_read(decoder *d, char *buffer, size_t bytes, ws_error *error) {
    ssize_t got = d->empty ? 0 : archive_read_data(d->archive, buffer, bytes);
    if (got >= 0)
        return got;
    report(d, error);
    return -1;
}

bool decoder_is_compressed(const decoder *d) {
    return d->gzip || archive_filter_code(d->archive, 0) != ARCHIVE_FILTER_NONE;
}

uint64_t decoder_consumed(const decoder *d) {
    return d->consumed;
}
