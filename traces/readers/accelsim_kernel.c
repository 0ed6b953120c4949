// One kernel file: a header, then instructions that are raw (in the order in which they ran, each
// with its block and warp) or grouped (by block and warp).
#include "base/hash.h"
#include "traces/readers/accelsim.h"

#include <inttypes.h>

enum { MAX_SM_VERSION = 999 };

typedef struct {
    char *name;
    bool has_grid, has_block, is_old;
    const char *impossible[3]; // what was assumed in place of each value that cannot be
    uint64_t tracez_header_bytes;
} header;

bool accelsim_is_kernel_file(const source *in) {
    const char *at = skip_space(in->next);
    return *at == '-' && (strstr(at, "-kernel name") || strstr(at, "-grid dim"));
}

static bool scan_key(const char **at, const char *key) {
    return scan_label(at, key, "=");
}

static bool read_dimensions(kernel_file *k, const char *at, uint32_t size[3]) {
    return (scan_literal(&at, "(") && scan_dimensions(&at, size) && scan_literal(&at, ")")) ||
           SOURCE_FAIL(k->in, "expected three sizes below 2^32, such as (256,1,1)");
}

static bool scan_within(const char *at, uint32_t most, uint32_t *value) {
    uint64_t number;
    bool possible = scan_decimal(&at, &number) && number <= most;
    *value = possible ? (uint32_t)number : 0;
    return possible;
}

static bool read_header_line(kernel_file *k, header *h, const char *at) {
    ws_launch *info = &k->launch.info;
    if (scan_key(&at, "-grid dim"))
        return h->has_grid = read_dimensions(k, at, info->grid);
    if (scan_key(&at, "-block dim"))
        return h->has_block = read_dimensions(k, at, info->block);
    if (scan_key(&at, "-kernel name")) {
        const char *end = at + strlen(at);
        while (end > at && is_blank(end[-1]))
            end--;
        free(h->name);
        h->name = text_format("%.*s", (int)(end - at), at);
    } else if (scan_key(&at, "-shmem") && !scan_within(at, MAX_SMEM_BYTES, &info->smem_bytes)) {
        h->impossible[0] = "shmem is impossible: no shared memory is assumed";
    } else if (scan_key(&at, "-nregs") && !scan_within(at, MAX_REGISTERS, &info->registers)) {
        h->impossible[1] = "nregs is impossible: registers are assumed not to limit occupancy";
    } else if (scan_key(&at, "-binary version") &&
               !scan_within(at, MAX_SM_VERSION, &info->sm_version)) {
        h->impossible[2] = "binary version is impossible: the GPU is taken as unknown";
    } else if (scan_key(&at, "-cuda stream id")) {
        scan_signed(&at, &info->stream);
    } else if (scan_key(&at, "-shmem base_addr")) {
        scan_hex(&at, &k->smem_base);
    } else if (scan_key(&at, "-local mem base_addr")) {
        scan_hex(&at, &k->local_base);
    } else if (scan_key(&at, "-accelsim tracer version")) {
        h->is_old = starts_with(at, "1.");
    }
    return true;
}

// A .tracez file's header ends with a NUL. Returns the bytes up to and with it, or else 0.
static uint64_t tracez_header_bytes(const source *in) {
    const char *at = in->next;
    while (*(at = skip_space(at)) == '-' || (*at == '#' && !starts_with(at, "#BEGIN_TB")))
        at += strcspn(at, "\n");
    return !*at && at < in->end ? (uint64_t)(at + 1 - in->next) : 0;
}

static bool read_tracez_header(kernel_file *k, header *h) {
    char *rest = k->in->next;
    k->in->next += h->tracez_header_bytes;
    while (rest)
        if (!read_header_line(k, h, strsep(&rest, "\n")))
            return false;
    return true;
}

// Leaves the first line of the body in `*line`, or NULL if there is none.
static bool read_text_header(kernel_file *k, header *h, const char **line) {
    while ((*line = source_line(k->in))) {
        const char *at = skip_blanks(*line);
        if ((*at && *at != '-' && *at != '#') || starts_with(at, "#BEGIN_TB"))
            return true;
        if (k->in->unterminated && *at && !strstr(at, "[mem_addresses]"))
            return SOURCE_FAIL(k->in, "expected instructions after the header");
        if (!read_header_line(k, h, at))
            return false;
    }
    return !k->in->failed;
}

static bool begin_launch(kernel_file *k, const header *h) {
    if (!h->has_grid || !h->has_block)
        return SOURCE_FAIL(k->in, "expected '-%s dim = (x,y,z)' in an Accel-Sim kernel header",
                           h->has_grid ? "block" : "grid");
    uint32_t kernel = importer_kernel(k->im, h->name && *h->name ? h->name : "unnamed");
    k->launch.info.kernel = kernel;
    for (size_t i = 0; i < COUNT_OF(h->impossible); i++)
        if (h->impossible[i])
            importer_note(k->im, kernel, "The header's %s.", h->impossible[i]);
    if (h->is_old)
        importer_note(k->im, WS_WHOLE_TRACE,
                      "Accel-Sim tracers before version 3 may give predicated accesses the "
                      "addresses of other lanes.");
    return import_launch_begin(k->im, &k->launch, k->in);
}

bool accelsim_check_warp(kernel_file *k, uint64_t warp) {
    return warp < launch_block_warps(&k->launch.info) ||
           SOURCE_FAIL(k->in, "warp %" PRIu64 " is outside a block of %u threads", warp,
                       launch_block_threads(&k->launch.info));
}

static bool read_warp(kernel_file *k, ws_warp warp, uint64_t promised) {
    warp_state state = {0};
    for (uint64_t done = 0;
         (done += accelsim_skip_idle_lines(k, promised - done, &state)) < promised; done++) {
        const char *line = source_filled_line(k->in);
        if (UNLIKELY(!line || !hex_rank(*line)))
            return SOURCE_FAIL(k->in,
                               "expected an instruction: 'insts' promises %" PRIu64
                               " for warp %u, and %s after %" PRIu64,
                               promised, warp.warp, line ? "they end" : "the file is cut", done);
        if (!accelsim_grouped_line(k, line, k->in->line_end, &warp, &state))
            return false;
    }
    return true;
}

// From the line after #BEGIN_TB.
static bool read_block(kernel_file *k) {
    ws_warp warp = {.sm = WS_UNKNOWN_SM};
    uint64_t xyz[3], number, promised;
    const char *at = source_filled_line(k->in);
    if (!at || !scan_key(&at, "thread block") || !scan_triple(&at, xyz))
        return SOURCE_FAIL(k->in, "expected 'thread block = x,y,z' after #BEGIN_TB");
    if (!import_launch_block(&k->launch, xyz, &warp.block, k->in))
        return false;
    while ((at = source_filled_line(k->in)) && !starts_with(at, "#END_TB")) {
        if (starts_with(at, "cluster "))
            continue;
        if (!scan_key(&at, "warp") || !scan_decimal(&at, &number))
            return SOURCE_FAIL(k->in, "expected 'warp = N' or #END_TB, after as many instructions "
                                      "as 'insts' promises");
        if (!accelsim_check_warp(k, number))
            return false;
        if (!(at = source_filled_line(k->in)) || !scan_key(&at, "insts") ||
            !scan_decimal(&at, &promised))
            return SOURCE_FAIL(k->in, "expected 'insts = N' after 'warp = N'");
        warp.warp = (uint32_t)number;
        if (!read_warp(k, warp, promised))
            return false;
    }
    return at || SOURCE_FAIL(k->in, "the file is cut: the block has no #END_TB");
}

static bool read_grouped(kernel_file *k, const char *line, uint64_t *blocks) {
    for (; line; line = source_filled_line(k->in)) {
        if (starts_with(line, "#BEGIN_TB")) {
            if (!read_block(k))
                return false;
            ++*blocks;
        } else if (*line != '#' || k->in->unterminated) {
            return SOURCE_FAIL(k->in, "expected #BEGIN_TB");
        }
    }
    return !k->in->failed;
}

// Warps leave this map as they end, so it holds about as many as the GPU does.
NUMBER_MAP(warps, warp_state) // NOLINT

static uint32_t lanes_of_warp(const ws_launch *launch, uint32_t warp) {
    uint32_t threads = launch_block_threads(launch) - warp * WS_LANES;
    return threads >= WS_LANES ? UINT32_MAX : (1u << threads) - 1;
}

static bool read_raw_line(kernel_file *k, const char *line, khash_t(warps) * running, bool *ended) {
    ws_warp warp = {.sm = WS_UNKNOWN_SM};
    if (!accelsim_scan_columns(k, &line))
        return false;
    if (k->columns < PLACE_COLUMNS)
        return SOURCE_FAIL(k->in, "expected #BEGIN_TB, or a block and a warp before the PC");
    if (!import_launch_block(&k->launch, k->column, &warp.block, k->in) ||
        !accelsim_check_warp(k, k->column[3]))
        return false;
    warp.warp = (uint32_t)k->column[3];
    uint64_t key = warp.block * (WS_MAX_BLOCK_THREADS / WS_LANES) + warp.warp;
    warp_state *state = warps_at(running, key);
    if (!accelsim_instruction(k, line, k->in->line_end, &warp, state))
        return false;
    *ended = state->ended;
    if (state->ended && !(lanes_of_warp(&k->launch.info, warp.warp) & ~state->exited))
        kh_del(warps, running, kh_get(warps, running, key));
    return true;
}

// Nothing marks the end of a raw file. But the tracer ends each line with a blank, and each warp
// with EXIT.
static bool read_raw(kernel_file *k, const char *line) {
    khash_t(warps) *running = kh_init(warps);
    bool lines_end_blank = is_blank(k->in->line_end[-1]), ended = false, has_exits = false;
    for (; line; line = source_filled_line(k->in)) {
        if (*line != '#' && !read_raw_line(k, line, running, &ended))
            break;
        has_exits |= ended;
        if (UNLIKELY(k->in->unterminated) && !ended &&
            (has_exits || (lines_end_blank && !is_blank(k->in->line_end[-1]))))
            source_set_error(k->in, "expected the rest of the kernel, up to each warp's EXIT");
    }
    uint64_t unfinished = 0;
    for (khint_t place = 0; place != kh_end(running); place++)
        unfinished += kh_exist(running, place) && !kh_value(running, place).ended;
    importer_count(k->im, "The trace may be cut. Warps that stop before their EXIT", unfinished);
    kh_destroy(warps, running);
    return !k->in->failed;
}

static bool read_body(kernel_file *k, const header *h, const char *line) {
    uint64_t blocks = 0, expected = launch_blocks(&k->launch.info);
    if (line && !starts_with(line = skip_blanks(line), "#BEGIN_TB"))
        return read_raw(k, line);
    bool ok = h->tracez_header_bytes ? accelsim_read_tracez(k, h->tracez_header_bytes, &blocks)
                                     : read_grouped(k, line, &blocks);
    importer_count(k->im, "The trace may be cut or sampled. Blocks of the grid that it lacks",
                   expected - MIN(blocks, expected));
    return ok;
}

bool accelsim_read_kernel(importer *im, source *in, instruction_cache *cache, uint32_t context) {
    kernel_file k = {.im = im, .in = in, .cache = cache, .launch.info.context = context};
    instruction_cache_clear(cache);
    if (in->next == in->end)
        return SOURCE_FAIL(in, "is empty");
    header h = {.tracez_header_bytes = tracez_header_bytes(in)};
    const char *line = NULL;
    bool ok = h.tracez_header_bytes ? read_tracez_header(&k, &h) : read_text_header(&k, &h, &line);
    ok = ok && begin_launch(&k, &h) && read_body(&k, &h, line);
    free(h.name);
    if (ok && k.zero_requests)
        ok = FAIL(im->error,
                  "%s: the trace is damaged: in %" PRIu64 " global request%s every address is 0, "
                  "as the Accel-Sim tracer of early 2022 wrote them. Trace the program again",
                  in->name, k.zero_requests, k.zero_requests == 1 ? "" : "s");
    return import_launch_end(im, &k.launch, ok);
}
