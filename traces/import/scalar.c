#include "traces/import/scalar.h"

#include <inttypes.h>

enum { MAX_ACCESS_BYTES = 1 << 16, OBJECT_LINE_BYTES = 128, DIRECT_ID_BITS = 40 };

scalar_trace scalar_begin(importer *im, source *in, uint32_t flags) {
    scalar_trace s = {.im = im, .in = in};
    s.launch.info = (ws_launch){.kernel = importer_kernel(im, "trace"),
                                .grid = {1, 1, 1},
                                .block = {1, 1, 1},
                                .flags = flags};
    ws_write_device(im->writer, &(ws_device){.preset = "flat"});
    importer_note(im, WS_WHOLE_TRACE,
                  "This is no GPU trace: it has no warps%s, and runs as one thread.",
                  flags & WS_LAUNCH_NO_PCS ? " and no PCs" : "");
    import_launch_begin(im, &s.launch, in);
    return s;
}

bool scalar_access(scalar_trace *s, ws_kind kind, uint64_t address, uint64_t bytes) {
    if (!bytes || bytes > MAX_ACCESS_BYTES || address + bytes - 1 < address)
        return SOURCE_FAIL(s->in,
                           "an access of %" PRIu64 " bytes at 0x%" PRIx64 " is impossible: it must "
                           "have from 1 to %d, and end below 2^64",
                           bytes, address, MAX_ACCESS_BYTES);
    for (ws_site site = {.pc = s->pc, .kind = kind}; bytes; bytes -= site.width) {
        site.width =
            (uint32_t)(bytes <= WS_MAX_WIDTH ? bytes : WS_MAX_WIDTH - address % WS_MAX_WIDTH);
        uint64_t fetches = s->fetches - s->fetches_written; // its own among them
        record packed = {.base = address,
                         .mask = 1,
                         .row_shift = ONE_ROW,
                         .words = RECORD_WORDS,
                         .site = importer_site(s->im, s->launch.info.kernel, &site),
                         .gap = (uint32_t)MIN(fetches - (fetches > 0), UINT32_MAX)};
        stream_write_packed(s->launch.stream, &(ws_warp){.sm = WS_UNKNOWN_SM}, &packed);
        s->fetches_written = s->fetches;
        address += site.width;
    }
    return importer_check_sites(s->im, s->in);
}

// Ids that are hashes would not fit an address, so they are numbered as they first appear.
bool scalar_object(scalar_trace *s, uint64_t id) {
    if (!s->large_ids) {
        s->large_ids = kh_init(numbers);
        importer_note(s->im, WS_WHOLE_TRACE,
                      "Each object is one line of %d bytes, whatever its size, and each request "
                      "loads its first byte.",
                      OBJECT_LINE_BYTES);
    }
    if (id >> DIRECT_ID_BITS) {
        uint64_t *number = numbers_at(s->large_ids, id);
        if (!*number)
            *number = (UINT64_C(1) << DIRECT_ID_BITS) + kh_size(s->large_ids);
        id = *number;
    }
    return scalar_access(s, WS_LOAD, id * OBJECT_LINE_BYTES, 1);
}

bool scalar_end(scalar_trace *s) {
    kh_destroy(numbers, s->large_ids);
    importer_count(s->im, "Instruction fetches left out", s->fetches);
    return import_launch_end(s->im, &s->launch, !s->in->failed);
}
