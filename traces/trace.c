#include "traces/trace.h"

#include "traces/wst/catalog.h"
#include "traces/wst/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

bool trace_has_signature(const void *start, size_t bytes) {
    return bytes >= TRACE_SIGNATURE_BYTES &&
           memcmp(start, WST_SIGNATURE, TRACE_SIGNATURE_BYTES) == 0;
}

static bool read_header(trace *t, ws_error *error) {
    struct stat status;
    if (t->descriptor < 0 || fstat(t->descriptor, &status) != 0)
        return FAIL(error, "%s: %s", t->name, strerror(errno));
    t->file_bytes = (uint64_t)status.st_size;
    uint8_t header[WST_HEADER_BYTES];
    if (t->file_bytes < sizeof header)
        return FAIL(error, "%s: it ends at byte %" PRIu64 ", too soon for a .wst header", t->name,
                    t->file_bytes);
    if (!wst_read_bytes(t, (wst_extent){0, sizeof header}, header, error))
        return false;
    if (!trace_has_signature(header, sizeof header))
        return FAIL(error, "%s: not a .wst file: the signature at byte 0 is missing", t->name);
    memcpy(&t->version, header + TRACE_SIGNATURE_BYTES, sizeof t->version);
    if (t->version != WST_VERSION)
        return FAIL(error, "%s: format version %u, at byte %d, is unknown: this warpsight reads %d",
                    t->name, t->version, TRACE_SIGNATURE_BYTES, WST_VERSION);
    return true;
}

static bool find_catalog(const trace *t, wst_extent *catalog, ws_error *error) {
    struct {
        char mark[WST_TRAILER_BYTES - sizeof(wst_extent)];
        wst_extent catalog;
    } trailer;
    uint64_t at = t->file_bytes - sizeof trailer;
    if (!wst_read_bytes(t, (wst_extent){at, sizeof trailer}, &trailer, error))
        return false;
    if (memcmp(trailer.mark, WST_TRAILER_MARK, sizeof trailer.mark) != 0)
        return wst_damaged(t, t->file_bytes, "the file is cut short or was never finished", error);
    *catalog = trailer.catalog;
    return (catalog->offset < at && catalog->bytes == at - catalog->offset) ||
           wst_damaged(t, at, "the trailer does not point to the catalog", error);
}

// The trace takes over the bytes, since its text points into them.
static bool adopt_catalog(trace *t, byte_buffer bytes) {
    t->catalog = bytes.items;
    return catalog_read((byte_reader){bytes.items, bytes.items + bytes.count, false}, t);
}

static bool read_catalog(trace *t, ws_error *error) {
    wst_extent extent = {0};
    byte_buffer bytes = {0};
    if (!find_catalog(t, &extent, error) ||
        !wst_read_blob(t, extent, WST_CATALOG, &bytes, &t->checksum, error)) {
        free(bytes.items);
        return false;
    }
    return adopt_catalog(t, bytes) || wst_damaged(t, extent.offset, "a malformed catalog", error);
}

static trace *open_header(const char *path, ws_error *error) {
    trace *t = NEW(trace, 1);
    t->name = text_copy(path);
    t->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (read_header(t, error))
        return t;
    trace_close(t);
    return NULL;
}

trace *trace_open(const char *path, ws_error *error) {
    trace *t = open_header(path, error);
    if (t && read_catalog(t, error))
        return t;
    trace_close(t);
    return NULL;
}

// The journal repeats the catalog piece by piece, so what is whole of it describes whole launches.
trace *trace_salvage(const char *path, ws_error *error) {
    ws_error damage;
    trace *t = trace_open(path, &damage);
    if (t || !(t = open_header(path, error)))
        return t;
    byte_buffer journal = {0};
    VECTOR_RESERVE(journal, 0);
    wst_walk_frames(t, t->file_bytes, &journal, &damage);
    adopt_catalog(t, journal);
    return t;
}

void trace_close(trace *t) {
    if (!t)
        return;
    if (t->descriptor >= 0)
        close(t->descriptor);
    catalog_free(t);
    free(t->catalog);
    free(t->name);
    free(t);
}
