// A table with named columns, which any tool can write: a row per request, or per lane of one.
// docs/inputs.md describes the columns.
#include "traces/import/csv_rows.h"
#include "traces/import/holding.h"
#include "traces/import/reader.h"
#include "traces/opcode.h"
#include "traces/readers/csv_columns.h"
#include "traces/readers/csv_numbers.h"
#include "traces/site_names.h"

enum { DEFAULT_WIDTH = 4 };

// A request is written when the next one starts, as rows of lanes add to it until then.
typedef struct {
    held_launch *launch;
    held_place place;
    uint64_t number;
    ws_record full;
} request;

typedef struct {
    holding held;
    csv_columns columns;
    request pending;
} csv_trace;

static bool read_hints(const csv_columns *c, const char *at, uint32_t *hints) {
    while (*(at += strspn(at, "+ "))) {
        size_t length = strcspn(at, "+ "), bit = 0;
        while (bit < HINT_COUNT &&
               (strlen(hint_names[bit]) != length || strncasecmp(at, hint_names[bit], length) != 0))
            bit++;
        if (bit == HINT_COUNT)
            return csv_fail_cell(c, HINTS, at, "hints such as bypass_l1+read_only");
        *hints |= 1u << bit;
        at += length;
    }
    return true;
}

// The opcode gives what the other columns leave open.
static bool read_site(const csv_columns *c, const row *r, ws_site *site) {
    static const char *const kinds[] = {"load ld l read r", "store st s write w", "atomic atom red",
                                        "barrier bar"};
    static const char *const spaces[] = {"global", "local", "smem shared"};
    *site = (ws_site){.pc = r->number[PC],
                      .width = DEFAULT_WIDTH,
                      .line = (uint32_t)r->number[SOURCE_LINE],
                      .file = *r->text[SOURCE_FILE] ? r->text[SOURCE_FILE] : NULL,
                      .opcode = *r->text[OPCODE] ? r->text[OPCODE] : NULL};
    bool described = site->opcode && opcode_describe(site->opcode, site) >= OPCODE_ACCESS;
    if (has(c, OPCODE) && !described && !has(c, KIND))
        return csv_fail_cell(c, OPCODE, r->text[OPCODE],
                             "a memory opcode such as LDG.E, or else a kind column");
    if (has(c, HINTS))
        site->hints = 0;
    uint32_t kind = site->kind, space = site->space;
    if (!csv_choose_word(c, r, KIND, kinds, COUNT_OF(kinds), "load, store, atomic or barrier",
                         &kind) ||
        !csv_choose_word(c, r, SPACE, spaces, COUNT_OF(spaces), "global, local or smem", &space) ||
        !read_hints(c, r->text[HINTS], &site->hints))
        return false;
    site->kind = kind;
    site->space = space;
    if (kind == WS_BARRIER) {
        site->width = 0;
        return true;
    }
    if (has(c, SPACE) && !*r->text[SPACE] && !described)
        return csv_fail_cell(c, SPACE, "", "global, local or smem");
    if (has(c, WIDTH) && (*r->text[WIDTH] || !described))
        site->width = (uint32_t)r->number[WIDTH];
    return site->width || csv_fail_cell(c, WIDTH, r->text[WIDTH], "a number of bytes from 1");
}

static bool read_addresses(const csv_columns *c, const char *at, uint64_t addresses[WS_LANES],
                           uint32_t *count) {
    if (looks_grouped(at) && !has(c, MASK))
        return csv_fail_cell(c, ADDRESS, at, "no spaces between thousands, or else a mask column");
    for (*count = 0; *(at = skip_blanks(at)); ++*count) {
        const char *start = at;
        if (*count == WS_LANES)
            return csv_fail_cell(c, ADDRESS, at, "no more after 32 addresses");
        if (looks_padded(at) || !scan_whole(&at, &addresses[*count]))
            return csv_fail_number(c, ADDRESS, start, UINT64_MAX);
    }
    return true;
}

static bool read_lanes(const csv_columns *c, const row *r, ws_kind kind, ws_record *full) {
    uint64_t addresses[WS_LANES] = {0}, stride = 0;
    uint32_t count = 1;
    const char *at = r->text[STRIDE];
    bool strided = *at || kind == WS_BARRIER, negative = scan_literal(&at, "-");
    if (*r->text[STRIDE] && (!scan_whole(&at, &stride) || *at))
        return csv_fail_cell(c, STRIDE, r->text[STRIDE], "a whole number of bytes");
    if (kind != WS_BARRIER && !read_addresses(c, r->text[ADDRESS], addresses, &count))
        return false;
    full->mask = has(c, LANE)     ? 1u << r->number[LANE]
                 : *r->text[MASK] ? (uint32_t)r->number[MASK]
                 : strided        ? UINT32_MAX
                                  : (uint32_t)((UINT64_C(1) << MAX(count, 1)) - 1);
    if (full->mask && count != (strided ? 1 : lane_count(full->mask)))
        return csv_fail_cell(c, ADDRESS, r->text[ADDRESS],
                             "an address for each active lane, or one and a stride");
    uint64_t rank = 0;
    FOR_EACH_BIT (lane, full->mask) {
        full->address[lane] =
            strided ? addresses[0] + rank * (negative ? -stride : stride) : addresses[rank];
        rank++;
    }
    return true;
}

static void describe_launch(const row *r, held_launch *launch) {
    launch->kernel = text_copy(*r->text[KERNEL] ? r->text[KERNEL] : "unnamed");
    launch->info = (ws_launch){.context = (uint32_t)r->number[CONTEXT],
                               .grid = {(uint32_t)r->number[BLOCKS], 1, 1},
                               .block = {(uint32_t)r->number[THREADS], 1, 1},
                               .registers = (uint32_t)r->number[REGISTERS],
                               .smem_bytes = (uint32_t)r->number[SMEM_BYTES],
                               .flags = WS_LAUNCH_NO_PCS};
}

// Without a launch column, a launch ends where the kernel's name changes.
static bool find_launch(csv_trace *c, const row *r, held_launch **found) {
    const char *kernel = r->text[KERNEL];
    const held_launch *last = c->pending.launch;
    uint64_t key = r->number[LAUNCH];
    if (!has(&c->columns, LAUNCH) && last)
        key = last->key + (*kernel && strcmp(kernel, last->kernel) != 0);
    held_launch *launch = *found = holding_launch(&c->held, key);
    if (!launch)
        return false;
    if (!launch->kernel)
        describe_launch(r, launch);
    if (*r->text[PC])
        launch->info.flags = 0;
    if (*kernel && strcmp(kernel, launch->kernel) != 0)
        return csv_fail_cell(&c->columns, KERNEL, kernel,
                             "the name that the launch's first row has");
    if (launch->info.grid[0] && r->number[BLOCK] >= launch->info.grid[0])
        return csv_fail_cell(&c->columns, BLOCK, r->text[BLOCK],
                             "a number below the launch's blocks");
    if (launch->info.block[0] && r->number[WARP] >= launch_block_warps(&launch->info))
        return csv_fail_cell(&c->columns, WARP, r->text[WARP],
                             "a warp that the launch's threads make up");
    return true;
}

// Lanes come in ascending order, or in any if the request column tells the requests apart.
static bool continues(const csv_trace *c, const request *next) {
    const request *last = &c->pending;
    return has(&c->columns, LANE) && last->launch == next->launch && last->number == next->number &&
           memcmp(&last->place, &next->place, sizeof last->place) == 0 &&
           last->full.site == next->full.site &&
           (has(&c->columns, REQUEST) ? !(last->full.mask & next->full.mask)
                                      : last->full.mask < next->full.mask);
}

static bool write_pending(csv_trace *c) {
    request *r = &c->pending;
    return !r->launch || holding_add(&c->held, r->launch, r->place, &r->full);
}

static bool read_access(csv_trace *c, const char *const *cells) {
    row r;
    ws_site site;
    request next = {0};
    if (!csv_read_cells(&c->columns, cells, &r) || !read_site(&c->columns, &r, &site) ||
        !read_lanes(&c->columns, &r, site.kind, &next.full) || !find_launch(c, &r, &next.launch))
        return false;
    next.place = (held_place){.block = {(uint32_t)r.number[BLOCK]},
                              .warp = (uint32_t)r.number[WARP],
                              .sm = *r.text[SM] ? (uint32_t)r.number[SM] : WS_UNKNOWN_SM};
    next.number = r.number[REQUEST];
    next.full.site = importer_shape(c->held.im, &site);
    next.full.gap = (uint32_t)r.number[GAP];
    if (continues(c, &next)) {
        c->pending.full.mask |= next.full.mask;
        c->pending.full.address[r.number[LANE]] = next.full.address[r.number[LANE]];
        return true;
    }
    bool ok = write_pending(c);
    c->pending = next;
    return ok;
}

static bool read_row(void *context, const char *const *cells, size_t count) {
    csv_trace *file = context;
    csv_columns *c = &file->columns;
    if (!c->columns)
        return csv_read_heading(c, cells, count);
    while (count > c->columns && !*cells[count - 1])
        count--;
    if (count < c->columns_needed || count > c->columns)
        return SOURCE_FAIL(c->in, "expected %zu cells, as in the heading, and found %zu",
                           c->columns, count);
    char word[WORD_BYTES] = "";
    if (!is_digit(*cells[c->column_of[ADDRESS]]))
        csv_normalise(cells[c->column_of[ADDRESS]], word);
    return csv_is_address_column(word) ? csv_check_later_heading(c, cells, count)
                                       : read_access(file, cells);
}

static bool recognises(const source *in) {
    return csv_has_heading(in, csv_is_address_column);
}

static bool read_file(importer *im, source *in) {
    csv_trace c = {.held = holding_begin(im, in), .columns = {im, in}};
    if (csv_read_rows(in, csv_is_address_column, "address", read_row, &c))
        write_pending(&c);
    return holding_end(&c.held);
}

static const reader csv = {
    .name = "csv",
    .summary = "A table with an address column, and any of kind, width, pc, block, warp, lane, ...",
    .is_loose = true,
    .recognises = recognises,
    .read = read_file,
};
REGISTER(readers, csv);
