// The body of a .tracez file: a zstd dictionary, each warp's grouped lines as a series of frames,
// and at the end an index that says which block and warp they belong to.
#include "base/scratch_file.h"
#include "traces/readers/accelsim.h"

#include <inttypes.h>
#include <zstd.h>

enum { MAX_FRAME_BYTES = 64 << 20, BLOCK_FIELDS = 11 };

typedef struct {
    kernel_file *kernel;
    FILE *body;
    uint64_t header_bytes; // which offsets count, and `body` lacks
    uint64_t body_bytes;
    ZSTD_DCtx *zstd;
    VECTOR(char) packed, text;
} tracez;

static bool damaged(const tracez *z, const char *what) {
    return SOURCE_FAIL(z->kernel->in,
                       "the .tracez file is cut or damaged near byte %" PRIu64 ": %s",
                       z->header_bytes + (uint64_t)ftello(z->body), what);
}

// Reads at `*offset` within the body, and moves that on.
static bool read_at(tracez *z, uint64_t *offset, void *data, size_t bytes) {
    if (*offset > z->body_bytes || bytes > z->body_bytes - *offset ||
        fseeko(z->body, (off_t)*offset, SEEK_SET) != 0 || fread(data, 1, bytes, z->body) != bytes)
        return damaged(z, "an offset or a size points outside it");
    *offset += bytes;
    return true;
}

static bool read_packed(tracez *z, uint64_t *offset, uint32_t bytes) {
    if (bytes > MIN(z->body_bytes, MAX_FRAME_BYTES))
        return damaged(z, "a size is larger than the file, or than the limit of 64 MiB");
    VECTOR_RESERVE(z->packed, bytes);
    return read_at(z, offset, z->packed.items, bytes);
}

static bool read_frame(tracez *z, uint64_t *offset) {
    uint32_t bytes;
    if (!read_at(z, offset, &bytes, sizeof bytes) || !read_packed(z, offset, bytes))
        return false;
    ZSTD_inBuffer in = {z->packed.items, bytes, 0};
    z->text.count = 0;
    for (size_t wanted = 1; wanted;) {
        if (z->text.count > MAX_FRAME_BYTES)
            return damaged(z, "a frame unpacks to more than the limit of 64 MiB");
        VECTOR_RESERVE(z->text, ZSTD_BLOCKSIZE_MAX + 1);
        ZSTD_outBuffer out = {z->text.items + z->text.count, ZSTD_BLOCKSIZE_MAX, 0};
        wanted = ZSTD_decompressStream(z->zstd, &out, &in);
        if (ZSTD_isError(wanted))
            return damaged(z, ZSTD_getErrorName(wanted));
        if (wanted && !out.pos && in.pos == in.size)
            return damaged(z, "a frame ends early");
        z->text.count += out.pos;
    }
    z->text.items[z->text.count] = '\0';
    return true;
}

static bool read_warp(tracez *z, uint64_t offset, ws_warp warp) {
    struct {
        uint32_t instructions, frames;
    } promised;
    if (!read_at(z, &offset, &promised, sizeof promised))
        return false;
    warp_state state = {0};
    uint64_t instructions = 0;
    for (uint32_t i = 0; i < promised.frames; i++) {
        if (!read_frame(z, &offset))
            return false;
        for (char *rest = z->text.items; rest && *rest; instructions++) {
            const char *line = strsep(&rest, "\n");
            if (!accelsim_grouped_line(z->kernel, line, line + strlen(line), &warp, &state))
                return FAIL_IN(z->kernel->in->error,
                               "block %" PRIu64 ", warp %u, instruction %" PRIu64, warp.block,
                               warp.warp, instructions + 1);
        }
    }
    return instructions == promised.instructions ||
           damaged(z, "a warp has another number of instructions than it promises");
}

static bool read_block(tracez *z, uint64_t *index) {
    uint32_t fields[BLOCK_FIELDS];
    ws_warp warp = {.sm = WS_UNKNOWN_SM};
    if (!read_at(z, index, fields, sizeof fields) ||
        !import_launch_block(&z->kernel->launch, (uint64_t[]){fields[0], fields[1], fields[2]},
                             &warp.block, z->kernel->in))
        return false;
    for (; warp.warp < fields[BLOCK_FIELDS - 1]; warp.warp++) {
        struct {
            uint32_t instructions, frames;
            uint64_t offset;
        } entry;
        if (!read_at(z, index, &entry, sizeof entry) ||
            !accelsim_check_warp(z->kernel, warp.warp) ||
            !read_warp(z, entry.offset - z->header_bytes, warp))
            return false;
        *index += (uint64_t)entry.frames * sizeof(uint32_t);
    }
    return true;
}

static bool read_blocks(tracez *z, uint64_t *blocks) {
    uint32_t start[2], count; // the dictionary's size, and the instructions in a frame
    uint64_t offset = 0, index, last = z->body_bytes - sizeof index;
    if (!read_at(z, &offset, start, sizeof start) || !read_packed(z, &offset, start[0]))
        return false;
    if (ZSTD_isError(ZSTD_DCtx_loadDictionary(z->zstd, z->packed.items, start[0])))
        return damaged(z, "its dictionary does not load");
    if (!read_at(z, &last, &index, sizeof index))
        return false;
    index -= z->header_bytes;
    if (!read_at(z, &index, &count, sizeof count))
        return false;
    for (; *blocks < count; ++*blocks)
        if (!read_block(z, &index))
            return false;
    return index + sizeof index == z->body_bytes || damaged(z, "the index does not end the file");
}

bool accelsim_read_tracez(kernel_file *k, uint64_t header_bytes, uint64_t *blocks) {
    tracez z = {.kernel = k, .body = spool_create(k->in->error), .header_bytes = header_bytes};
    if (!z.body)
        return false;
    z.zstd = ZSTD_createDCtx();
    bool ok = (z.zstd || SOURCE_FAIL(k->in, "out of memory")) && source_save(k->in, z.body);
    z.body_bytes = (uint64_t)ftello(z.body);
    ok = ok && read_blocks(&z, blocks);
    ZSTD_freeDCtx(z.zstd);
    free(z.packed.items);
    free(z.text.items);
    fclose(z.body);
    return ok;
}
