// A table with named columns, which any tool can write: a row per request, or per lane of one.
// docs/inputs.md describes the columns.
#include "traces/import/csv_rows.h"
#include "traces/import/holding.h"
#include "traces/import/reader.h"
#include "traces/opcode.h"
#include "traces/site_names.h"

#include <inttypes.h>

typedef enum {
    ADDRESS,
    STRIDE,
    MASK,
    LANE,
    REQUEST,
    KIND,
    SPACE,
    WIDTH,
    HINTS,
    OPCODE,
    PC,
    SOURCE_FILE,
    SOURCE_LINE,
    GAP,
    WARP,
    BLOCK,
    SM,
    LAUNCH,
    KERNEL,
    CONTEXT,
    BLOCKS,
    THREADS,
    REGISTERS,
    SMEM_BYTES,
    FIELDS
} field;

enum { DEFAULT_WIDTH = 4, MAX_WARP = WS_MAX_BLOCK_THREADS / WS_LANES - 1, ABSENT = -1 };

static const struct {
    const char *names; // the first is its own
    uint64_t most;     // of a number; 0 for text
    bool may_be_blank;
} fields[FIELDS] = {
    [ADDRESS] = {"address addresses addr", 0, true},
    [STRIDE] = {"stride", 0, true},
    [MASK] = {"mask activemask lanemask", UINT32_MAX, true},
    [LANE] = {"lane laneid", WS_LANES - 1, false},
    [REQUEST] = {"request requestid", UINT64_MAX, false},
    [KIND] = {"kind op operation type access accesstype rw", 0, false},
    [SPACE] = {"space", 0, true},
    [WIDTH] = {"width size bytes", WS_MAX_WIDTH, true},
    [HINTS] = {"hints", 0, true},
    [OPCODE] = {"opcode", 0, true},
    [PC] = {"pc", UINT64_MAX, true},
    [SOURCE_FILE] = {"file", 0, true},
    [SOURCE_LINE] = {"line", UINT32_MAX, true},
    [GAP] = {"gap", UINT32_MAX, true},
    [WARP] = {"warp warpid", MAX_WARP, false},
    [BLOCK] = {"block blockid cta ctaid", UINT32_MAX - 1, false},
    [SM] = {"sm smid", WS_MAX_SMS - 1, true},
    [LAUNCH] = {"launch launchid", UINT64_MAX, false},
    [KERNEL] = {"kernel kernelname", 0, true},
    [CONTEXT] = {"context", UINT16_MAX, true},
    [BLOCKS] = {"blocks", UINT32_MAX, true},
    [THREADS] = {"threads", WS_MAX_BLOCK_THREADS, true},
    [REGISTERS] = {"registers", MAX_REGISTERS, true},
    [SMEM_BYTES] = {"smembytes", MAX_SMEM_BYTES, true},
};

typedef struct {
    const char *text[FIELDS]; // "" if blank or absent
    uint64_t number[FIELDS];  // likewise 0
} row;

// A request is written when the next one starts, as rows of lanes add to it until then.
typedef struct {
    held_launch *launch;
    held_place place;
    uint64_t number;
    ws_record full;
} request;

typedef struct {
    holding held;
    size_t columns, columns_needed; // 0 before the heading
    int column_of[FIELDS];
    request pending;
} csv_trace;

// Whether `word` is among the words of `list`.
static bool is_among(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *name; *(name = scan_field(&list));)
        if ((size_t)(list - name) == length && memcmp(name, word, length) == 0)
            return true;
    return false;
}

static bool is_address_column(const char *name) {
    return is_among(name, fields[ADDRESS].names);
}

static bool has(const csv_trace *c, field f) {
    return c->column_of[f] != ABSENT;
}

static bool fail_cell(csv_trace *c, field f, const char *text, const char *expected) {
    const char *names = fields[f].names;
    return SOURCE_FAIL(c->held.in, "column %.*s: expected %s, and found '%.60s'",
                       (int)strcspn(names, " "), names, expected, text);
}

static void note_absent_columns(csv_trace *c) {
    static const struct {
        field wanted, substitute;
        const char *note;
    } assumptions[] = {
        {KIND, OPCODE, "kind column: every access is a load"},
        {WIDTH, OPCODE, "width column: every access has 4 bytes"},
        {PC, PC, "pc column, and so no PCs"},
        {THREADS, THREADS, "threads column: a block is as large as its warps need"},
    };
    importer *im = c->held.im;
    for (size_t i = 0; i < COUNT_OF(assumptions); i++)
        if (!has(c, assumptions[i].wanted) && !has(c, assumptions[i].substitute))
            importer_note(im, WS_WHOLE_TRACE, "The CSV file has no %s.", assumptions[i].note);
    if (!has(c, BLOCK) && !has(c, WARP) && !has(c, LANE) && !has(c, MASK))
        ws_write_device(im->writer, &(ws_device){.preset = "flat"});
}

static bool read_heading(csv_trace *c, const char *const *cells, size_t count) {
    enum { MAX_COLUMNS = 1000 };
    if (count > MAX_COLUMNS)
        return SOURCE_FAIL(c->held.in, "the heading has more than the limit of %d columns",
                           MAX_COLUMNS);
    c->columns = count;
    for (size_t i = 0; i < count; i++) {
        char name[WORD_BYTES];
        csv_normalise(cells[i], name);
        field f = 0;
        while (f < FIELDS && !is_among(name, fields[f].names))
            f++;
        if (f == FIELDS) {
            if (*cells[i])
                importer_note(c->held.im, WS_WHOLE_TRACE, "The CSV column '%.60s' is not used.",
                              cells[i]);
            continue;
        }
        if (has(c, f))
            return SOURCE_FAIL(c->held.in,
                               "the columns '%.60s' and '%.60s' mean the same: rename one",
                               cells[c->column_of[f]], cells[i]);
        c->column_of[f] = (int)i;
        c->columns_needed = i + 1;
    }
    if (!has(c, ADDRESS))
        return SOURCE_FAIL(c->held.in, "expected one kind of separator in the heading");
    if (has(c, LANE) && (has(c, MASK) || has(c, STRIDE)))
        return SOURCE_FAIL(c->held.in, "a row is one lane or a whole request: use the lane column, "
                                       "or mask and stride");
    note_absent_columns(c);
    return true;
}

// Libraries of tables write whole numbers as 4.0 or 4.096e+03. An exponent beyond the digits shown
// means that a spreadsheet has rounded, and in 1.000 the point may separate thousands.
static bool scan_real(const char **at, uint64_t *number) {
    enum { SMALL_EXPONENT = 5 };
    const char *start = skip_blanks(*at), *rest = start + strspn(start, "0123456789");
    size_t decimals = *rest == '.' ? strspn(++rest, "0123456789") : 0;
    rest += decimals;
    uint64_t exponent = 0;
    bool has_exponent = (*rest | 0x20) == 'e' && rest[1] == '+';
    rest += has_exponent ? 2 : 0;
    if (has_exponent ? !scan_decimal(&rest, &exponent) : decimals == 3)
        return false;
    double real = strtod(start, NULL);
    if (!is_digit(*start) || !ends_field(rest) || exponent > MAX(decimals, SMALL_EXPONENT) ||
        real >= 0x1p53)
        return false;
    *number = (uint64_t)real;
    *at = rest;
    return (double)*number == real;
}

// Decimal, or hexadecimal after 0x.
static bool scan_whole(const char **at, uint64_t *number) {
    const char *end = *at;
    if (!scan_number(&end, number) || !ends_field(end))
        return scan_real(at, number);
    *at = end;
    return true;
}

static bool fail_number(csv_trace *c, field f, const char *text, uint64_t most) {
    char expected[200];
    snprintf(expected, sizeof expected,
             "a whole number from 0 to %" PRIu64 ", in hexadecimal after 0x or in decimal with no "
             "leading zeros, separators or rounding",
             most);
    return fail_cell(c, f, text, expected);
}

// Hexadecimal digits without their 0x would pass for a decimal number.
static bool looks_padded(const char *text) {
    return text[0] == '0' && is_digit(text[1]);
}

static bool read_cells(csv_trace *c, const char *const *cells, row *r) {
    for (field f = 0; f < FIELDS; f++) {
        const char *at = r->text[f] = has(c, f) ? cells[c->column_of[f]] : "";
        r->number[f] = 0;
        if (!*at && has(c, f) && !fields[f].may_be_blank)
            return fail_cell(c, f, at, "a value in every row");
        if (*at && fields[f].most &&
            ((f == MASK && looks_padded(at)) || !scan_whole(&at, &r->number[f]) || *at ||
             r->number[f] > fields[f].most))
            return fail_number(c, f, r->text[f], fields[f].most);
    }
    return true;
}

static bool choose_word(csv_trace *c, const row *r, field f, const char *const *lists, size_t count,
                        const char *expected, uint32_t *chosen) {
    char word[WORD_BYTES];
    csv_normalise(r->text[f], word);
    for (uint32_t i = 0; i < count; i++)
        if (is_among(word, lists[i])) {
            *chosen = i;
            return true;
        }
    return !*r->text[f] || fail_cell(c, f, r->text[f], expected);
}

static bool read_hints(csv_trace *c, const char *at, uint32_t *hints) {
    while (*(at += strspn(at, "+ "))) {
        size_t length = strcspn(at, "+ "), bit = 0;
        while (bit < HINT_COUNT &&
               (strlen(hint_names[bit]) != length || strncasecmp(at, hint_names[bit], length) != 0))
            bit++;
        if (bit == HINT_COUNT)
            return fail_cell(c, HINTS, at, "hints such as bypass_l1+read_only");
        *hints |= 1u << bit;
        at += length;
    }
    return true;
}

// The opcode gives what the other columns leave open.
static bool read_site(csv_trace *c, const row *r, ws_site *site) {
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
        return fail_cell(c, OPCODE, r->text[OPCODE],
                         "a memory opcode such as LDG.E, or else a kind column");
    if (has(c, HINTS))
        site->hints = 0;
    uint32_t kind = site->kind, space = site->space;
    if (!choose_word(c, r, KIND, kinds, COUNT_OF(kinds), "load, store, atomic or barrier", &kind) ||
        !choose_word(c, r, SPACE, spaces, COUNT_OF(spaces), "global, local or smem", &space) ||
        !read_hints(c, r->text[HINTS], &site->hints))
        return false;
    site->kind = kind;
    site->space = space;
    if (kind == WS_BARRIER) {
        site->width = 0;
        return true;
    }
    if (has(c, SPACE) && !*r->text[SPACE] && !described)
        return fail_cell(c, SPACE, "", "global, local or smem");
    if (has(c, WIDTH) && (*r->text[WIDTH] || !described))
        site->width = (uint32_t)r->number[WIDTH];
    return site->width || fail_cell(c, WIDTH, r->text[WIDTH], "a number of bytes from 1");
}

// Such as "140 123 456", which may be one address or three.
static bool looks_grouped(const char *text) {
    size_t digits = strspn(text, "0123456789");
    if (digits > 3 || !text[digits])
        return false;
    for (text += digits; *text == ' ' && strspn(text + 1, "0123456789") == 3;)
        text += 4;
    return !*text;
}

static bool read_addresses(csv_trace *c, const char *at, uint64_t addresses[WS_LANES],
                           uint32_t *count) {
    if (looks_grouped(at) && !has(c, MASK))
        return fail_cell(c, ADDRESS, at, "no spaces between thousands, or else a mask column");
    for (*count = 0; *(at = skip_blanks(at)); ++*count) {
        const char *start = at;
        if (*count == WS_LANES)
            return fail_cell(c, ADDRESS, at, "no more after 32 addresses");
        if (looks_padded(at) || !scan_whole(&at, &addresses[*count]))
            return fail_number(c, ADDRESS, start, UINT64_MAX);
    }
    return true;
}

static bool read_lanes(csv_trace *c, const row *r, ws_kind kind, ws_record *full) {
    uint64_t addresses[WS_LANES] = {0}, stride = 0;
    uint32_t count;
    const char *at = r->text[STRIDE];
    bool strided = *at || kind == WS_BARRIER, negative = scan_literal(&at, "-");
    if (*r->text[STRIDE] && (!scan_whole(&at, &stride) || *at))
        return fail_cell(c, STRIDE, r->text[STRIDE], "a whole number of bytes");
    if (kind == WS_BARRIER)
        count = 1;
    else if (!read_addresses(c, r->text[ADDRESS], addresses, &count))
        return false;
    full->mask = has(c, LANE)     ? 1u << r->number[LANE]
                 : *r->text[MASK] ? (uint32_t)r->number[MASK]
                 : strided        ? UINT32_MAX
                                  : (uint32_t)((UINT64_C(1) << MAX(count, 1)) - 1);
    if (full->mask && count != (strided ? 1 : lane_count(full->mask)))
        return fail_cell(c, ADDRESS, r->text[ADDRESS],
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
                               .flags = *r->text[PC] ? 0 : WS_LAUNCH_NO_PCS};
}

// Without a launch column, a launch ends where the kernel's name changes.
static bool find_launch(csv_trace *c, const row *r, held_launch **found) {
    const char *kernel = r->text[KERNEL];
    const held_launch *last = c->pending.launch;
    uint64_t key = r->number[LAUNCH];
    if (!has(c, LAUNCH) && last)
        key = last->key + (*kernel && strcmp(kernel, last->kernel) != 0);
    held_launch *launch = *found = holding_launch(&c->held, key);
    if (!launch)
        return false;
    if (!launch->kernel)
        describe_launch(r, launch);
    if (*kernel && strcmp(kernel, launch->kernel) != 0)
        return fail_cell(c, KERNEL, kernel, "the name that the launch's first row has");
    if (launch->info.grid[0] && r->number[BLOCK] >= launch->info.grid[0])
        return fail_cell(c, BLOCK, r->text[BLOCK], "a number below the launch's blocks");
    if (launch->info.block[0] && r->number[WARP] >= launch_block_warps(&launch->info))
        return fail_cell(c, WARP, r->text[WARP], "a warp that the launch's threads make up");
    return true;
}

// Lanes come in ascending order, or in any if the request column tells the requests apart.
static bool continues(const csv_trace *c, const request *next) {
    const request *last = &c->pending;
    return has(c, LANE) && last->launch == next->launch && last->number == next->number &&
           memcmp(&last->place, &next->place, sizeof last->place) == 0 &&
           last->full.site == next->full.site &&
           (has(c, REQUEST) ? !(last->full.mask & next->full.mask)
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
    if (!read_cells(c, cells, &r) || !read_site(c, &r, &site) ||
        !read_lanes(c, &r, site.kind, &next.full) || !find_launch(c, &r, &next.launch))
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
    csv_trace *c = context;
    if (!c->columns)
        return read_heading(c, cells, count);
    while (count > c->columns && !*cells[count - 1])
        count--;
    if (count < c->columns_needed || count > c->columns)
        return SOURCE_FAIL(c->held.in, "expected %zu cells, as in the heading, and found %zu",
                           c->columns, count);
    // Files that were joined repeat their heading.
    char word[WORD_BYTES] = "";
    if (!is_digit(*cells[c->column_of[ADDRESS]]))
        csv_normalise(cells[c->column_of[ADDRESS]], word);
    return is_address_column(word) || read_access(c, cells);
}

static bool recognises(const source *in) {
    return csv_has_heading(in, is_address_column);
}

static bool read_file(importer *im, source *in) {
    csv_trace c = {.held = holding_begin(im, in)};
    for (field f = 0; f < FIELDS; f++)
        c.column_of[f] = ABSENT;
    if (csv_read_rows(in, is_address_column, "address", read_row, &c))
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
