// Instruction lines:
//     [block x y z, warp] [7 of the cluster] [SM, slot] [source line] PC MASK
//     count {register} OPCODE count {register} width [encoding addresses] [anything]
// The version in the header does not settle which columns there are, so their number does.
#include "traces/opcode.h"
#include "traces/readers/accelsim.h"

#include <inttypes.h>

enum {
    MASK_DIGITS = 8,
    CACHED_INSTRUCTIONS = 1 << 13,
    WINDOW_BYTES = 16 << 20, // of shared and of local memory among generic addresses
    SECTOR_BYTES = 32,
    SPACES = WS_SMEM + 1,
};
enum { ENCODING_LIST, ENCODING_STRIDE, ENCODING_DELTAS, ENCODING_BULK_LIST, ENCODING_BULK_DELTAS };

typedef enum {
    ROLE_OTHER,
    ROLE_EXIT,
    ROLE_MARKER, // no instruction
    ROLE_UNKNOWN_ACCESS,
    ROLE_ADDRESS_MISSING,
    ROLE_BARRIER,
    ROLE_ACCESS,
    ROLE_GENERIC,
    ROLE_ASYNC_COPY,
    ROLE_BULK,
} role;

// What the text from the mask's end to the width's end means. It is the same each time that an
// instruction runs, so most lines cost one comparison in place of parsing.
typedef struct {
    uint64_t stamp, pc, line;
    uint32_t text_bytes;
    role role;
    uint32_t lanes, width;
    uint32_t sites[SPACES]; // one more than the number; 0 until first used
    bool is_global;         // whether sites[WS_GLOBAL], for the opcode's own space, is global
    char text[75];
} instruction;

struct instruction_cache {
    uint64_t stamp; // of the entries that hold
    instruction entries[CACHED_INSTRUCTIONS];
};

typedef struct {
    kernel_file *file;
    instruction *instruction;
    const char *text; // where the instruction's text starts
    const ws_warp *warp;
    warp_state *state;
    uint32_t mask;
} execution;

instruction_cache *instruction_cache_new(void) {
    return NEW(instruction_cache, 1);
}

void instruction_cache_clear(instruction_cache *cache) {
    cache->stamp++;
}

// A mask is eight hexadecimal digits before a one-digit count and a register or an opcode.
static bool is_mask(const char *text) {
    if (strspn(text, "0123456789abcdefABCDEF") != MASK_DIGITS || !is_blank(text[MASK_DIGITS]))
        return false;
    const char *count = skip_blanks(text + MASK_DIGITS);
    return is_digit(count[0]) && is_blank(count[1]) && is_letter(*skip_blanks(count + 1));
}

static bool find_layout(kernel_file *k, const char *at) {
    scan_field(&at);
    for (uint32_t columns = 0; columns <= MAX_COLUMNS; columns++) {
        if (!is_mask(scan_field(&at)))
            continue;
        uint32_t cluster = columns >= PLACE_COLUMNS + 7 ? 7 : 0;
        if (columns - cluster > PLACE_COLUMNS + 3)
            break;
        k->columns = columns;
        k->has_line = (columns - cluster) & 1;
        k->has_sm = (columns - cluster) & 2;
        return k->layout_known = true;
    }
    return SOURCE_FAIL(k->in, "expected an instruction: a PC, an 8-digit mask and an opcode");
}

ALWAYS_INLINE bool scan_columns(kernel_file *k, const char **at, uint64_t columns[MAX_COLUMNS]) {
    if (UNLIKELY(!k->layout_known) && !find_layout(k, *at))
        return false;
    for (uint32_t i = 0; i < k->columns; i++)
        if (UNLIKELY(!scan_decimal(at, &columns[i]) || !is_blank(**at)))
            return SOURCE_FAIL(k->in,
                               "expected %u decimal columns before the PC, as in the lines above",
                               k->columns);
    return true;
}

bool accelsim_scan_columns(kernel_file *k, const char **at, uint64_t columns[MAX_COLUMNS]) {
    return scan_columns(k, at, columns);
}

static bool skip_registers(const char **at) {
    uint64_t count;
    if (!scan_decimal(at, &count))
        return false;
    for (; count; count--)
        if (!is_letter(*scan_field(at)))
            return false;
    return true;
}

static bool scan_opcode(const char **at, char opcode[WORD_BYTES]) {
    return skip_registers(at) && scan_word(at, opcode);
}

static role role_of(const char *opcode, uint64_t width) {
    ws_site site;
    opcode_class class = opcode_describe(opcode, &site);
    if (class == OPCODE_BARRIER)
        return ROLE_BARRIER;
    if (opcode_is(opcode, "EXIT"))
        return ROLE_EXIT;
    if (starts_with(opcode, "REPLAY_"))
        return ROLE_MARKER;
    // Matrix instructions may have a number of their own before the width.
    if (class == OPCODE_UNCACHED || strstr(opcode, "GMMA"))
        return ROLE_OTHER;
    if (class == OPCODE_OTHER)
        return width ? ROLE_UNKNOWN_ACCESS : ROLE_OTHER;
    if (!width)
        return ROLE_ADDRESS_MISSING;
    if (site.hints & (WS_HINT_BULK | WS_HINT_ASYNC))
        return site.hints & WS_HINT_BULK ? ROLE_BULK : ROLE_ASYNC_COPY;
    return class == OPCODE_GENERIC ? ROLE_GENERIC : ROLE_ACCESS;
}

static bool parse_instruction(kernel_file *k, const char *text, instruction *parsed) {
    char opcode[WORD_BYTES];
    const char *at = text;
    uint64_t width;
    if (!scan_opcode(&at, opcode) || !skip_registers(&at) || !scan_decimal(&at, &width) ||
        !ends_field(at))
        return SOURCE_FAIL(k->in, "expected registers, an opcode, registers and a width after the "
                                  "mask");
    if (!importer_check_sites(k->im, k->in))
        return false;
    parsed->text_bytes = (uint32_t)(at - text);
    parsed->role = role_of(opcode, width);
    parsed->lanes = opcode_lanes(opcode);
    parsed->width = (uint32_t)MIN(width, WS_MAX_WIDTH);
    if (parsed->text_bytes <= sizeof parsed->text) {
        memcpy(parsed->text, text, parsed->text_bytes);
        parsed->stamp = k->cache->stamp;
    }
    return true;
}

// `space` is WS_GLOBAL for the opcode's own space.
static void add_site(const execution *e, ws_space space) {
    char opcode[WORD_BYTES];
    const char *at = e->text;
    scan_opcode(&at, opcode);
    instruction *i = e->instruction;
    ws_site site = {.pc = i->pc, .line = (uint32_t)i->line, .opcode = opcode};
    opcode_describe(opcode, &site);
    if (space != WS_GLOBAL)
        site.space = space;
    if (i->role == ROLE_ASYNC_COPY && space == WS_SMEM)
        describe_smem_half(&site);
    if (i->role == ROLE_BULK)
        site.width = SECTOR_BYTES;

    i->sites[space] = importer_site(e->file->im, e->file->launch.info.kernel, &site) + 1;
    i->is_global = space == WS_GLOBAL ? site.space == WS_GLOBAL : i->is_global;
}

ALWAYS_INLINE uint32_t site_of(const execution *e, ws_space space) {
    if (UNLIKELY(!e->instruction->sites[space]))
        add_site(e, space);
    return e->instruction->sites[space] - 1;
}

static uint32_t take_gap(warp_state *state) {
    uint32_t gap = (uint32_t)MIN(state->gap, UINT32_MAX);
    state->gap = 0;
    return gap;
}

static void write_lanes(const execution *e, ws_space space, uint32_t mask, ws_record *full) {
    if (!mask)
        return;
    full->site = site_of(e, space);
    full->mask = mask;
    full->gap = take_gap(e->state);
    full->time = 0;
    ws_stream_write(e->file->launch.stream, e->warp, full);
}

static void write_strided(const execution *e, uint32_t mask, uint64_t base, int32_t stride) {
    record packed = {
        .base = base,
        .mask = mask,
        .lane_stride = stride,
        .row_shift = ONE_ROW,
        .words = RECORD_WORDS,
        .site = site_of(e, WS_GLOBAL),
        .gap = take_gap(e->state),
    };
    stream_write_packed(e->file->launch.stream, e->warp, &packed);
}

static bool too_few_operands(const execution *e) {
    return SOURCE_FAIL(e->file->in, "expected the addresses of %u active lanes",
                       lane_count(e->mask));
}

ALWAYS_INLINE bool scan_addresses(const execution *e, const char *at, ws_record *full) {
    uint64_t encoding, address, step = 0;
    if (!scan_decimal(&at, &encoding) || encoding > ENCODING_DELTAS || !is_blank(*at))
        return SOURCE_FAIL(e->file->in,
                           "expected an address encoding of 0, 1 or 2 after the width");
    if (!scan_hex(&at, &address) || (encoding == ENCODING_STRIDE && !scan_signed(&at, &step)))
        return too_few_operands(e);
    full->address[__builtin_ctz(e->mask)] = address;
    uint32_t others = e->mask & (e->mask - 1);
    if (encoding == ENCODING_STRIDE) {
        FOR_EACH_BIT (lane, others)
            full->address[lane] = address += step;
    } else if (encoding == ENCODING_DELTAS) {
        FOR_EACH_BIT (lane, others) {
            if (!scan_signed(&at, &step))
                return too_few_operands(e);
            full->address[lane] = address += step;
        }
    } else {
        // The 0x tells an address from an immediate, where the first address has one.
        FOR_EACH_BIT (lane, others)
            if (!has_hex_prefix(skip_blanks(at)) || !scan_hex(&at, &full->address[lane]))
                return too_few_operands(e);
    }
    return ends_field(at) || too_few_operands(e);
}

static void write_global(const execution *e, uint32_t mask, ws_record *full) {
    write_lanes(e, WS_GLOBAL, mask, full);
    if (!mask || !e->instruction->is_global)
        return;
    FOR_EACH_BIT (lane, mask)
        if (full->address[lane])
            return;
    e->file->zero_requests++;
}

static uint64_t window_offset(uint64_t address, uint64_t base) {
    return base ? address - base : UINT64_MAX;
}

static void write_generic(const execution *e, ws_record *full) {
    uint32_t masks[SPACES] = {0};
    FOR_EACH_BIT (lane, e->mask) {
        uint64_t smem = window_offset(full->address[lane], e->file->smem_base);
        uint64_t local = window_offset(full->address[lane], e->file->local_base);
        ws_space space = WS_GLOBAL;
        if (MIN(smem, local) < WINDOW_BYTES) {
            space = smem <= local ? WS_SMEM : WS_LOCAL;
            full->address[lane] = MIN(smem, local);
        }
        masks[space] |= 1u << lane;
    }
    write_global(e, masks[WS_GLOBAL], full);
    write_lanes(e, WS_LOCAL, masks[WS_LOCAL], full);
    write_lanes(e, WS_SMEM, masks[WS_SMEM], full);
}

// The tracer prints the shared destination and then the global source, and the grouper may or may
// not drop the first.
static void write_async_copy(const execution *e, bool follows_shared_half, ws_record *full) {
    uint64_t address = full->address[__builtin_ctz(e->mask)];
    e->state->within_copy =
        !follows_shared_half &&
        (is_smem_offset(address) || window_offset(address, e->file->smem_base) < WINDOW_BYTES);
    if (e->state->within_copy)
        FOR_EACH_BIT (lane, e->mask)
            full->address[lane] %= WINDOW_BYTES;
    write_lanes(e, e->state->within_copy ? WS_SMEM : WS_GLOBAL, e->mask, full);
}

// Most accesses are a base and a stride over one run of lanes, and need no list of addresses.
ALWAYS_INLINE bool try_strided(const execution *e, const char *at) {
    uint64_t first = (uint64_t)__builtin_ctz(e->mask), run = e->mask >> first, base, stride;
    if (at[0] != ' ' || at[1] != '1' || at[2] != ' ' || (run & (run + 1)))
        return false;
    at += 3;
    if (!scan_hex(&at, &base) || !base || !scan_signed(&at, &stride) || !ends_field(at) ||
        (int64_t)stride != (int32_t)stride)
        return false;
    write_strided(e, e->mask & e->instruction->lanes, base - first * stride, (int32_t)stride);
    return true;
}

// The fields before the addresses of a bulk copy, which tracers before version 2.0 lack.
static bool scan_bulk_start(const char **at, uint64_t *encoding) {
    uint64_t ignored, multicast;
    return scan_hex(at, &ignored) && scan_decimal(at, &multicast) && is_blank(**at) &&
           multicast <= 1 && (!multicast || scan_hex(at, &ignored)) && scan_decimal(at, &ignored) &&
           scan_decimal(at, &ignored) && scan_decimal(at, encoding) &&
           (*encoding == ENCODING_BULK_LIST || *encoding == ENCODING_BULK_DELTAS);
}

// The count includes elements that are out of bounds and not listed, so the list is measured from
// its other end: two immediates follow it, and then perhaps register values.
static uint64_t bulk_operands(const char *at) {
    uint64_t fields = 0;
    for (const char *field; *(field = scan_field(&at)); fields++)
        if (starts_with(field, "Val") || starts_with(field, "NoVal"))
            break;
    return fields > 2 ? fields - 2 : 0;
}

typedef struct {
    ws_record full;
    uint32_t count;
    uint64_t last;
} sector_batch;

static void add_sectors(const execution *e, sector_batch *batch, uint64_t address) {
    uint64_t sector = address - address % SECTOR_BYTES;
    for (uint64_t done = 0; done < address % SECTOR_BYTES + e->instruction->width;
         done += SECTOR_BYTES) {
        if (sector + done == batch->last)
            continue;
        batch->full.address[batch->count++] = batch->last = sector + done;
        if (batch->count == WS_LANES)
            write_lanes(e, WS_GLOBAL, UINT32_MAX, &batch->full);
        batch->count %= WS_LANES;
    }
}

// A bulk copy becomes records whose lanes are its sectors.
static bool write_bulk(const execution *e, const char *at) {
    uint64_t encoding, count, address = 0, step;
    if (!scan_bulk_start(&at, &encoding)) {
        importer_count(e->file->im, "Bulk copies left out, as the trace lacks their addresses", 1);
        return true;
    }
    bool deltas = encoding == ENCODING_BULK_DELTAS;
    if ((deltas && !scan_hex(&at, &address)) || !scan_decimal(&at, &count))
        return SOURCE_FAIL(e->file->in, "expected the addresses of a bulk copy");
    sector_batch batch = {.last = UINT64_MAX};
    if (deltas && address)
        add_sectors(e, &batch, address);
    for (uint64_t left = MIN(count, bulk_operands(at)); left; left--) {
        if (deltas ? !scan_signed(&at, &step) : !scan_hex(&at, &address))
            return SOURCE_FAIL(e->file->in, "expected the addresses of a bulk copy");
        add_sectors(e, &batch, address += deltas ? step : 0);
    }
    write_lanes(e, WS_GLOBAL, (1u << batch.count) - 1, &batch.full);
    return true;
}

static void count_left_out(const execution *e) {
    char opcode[WORD_BYTES];
    const char *at = e->text;
    scan_opcode(&at, opcode);
    if (e->instruction->role == ROLE_UNKNOWN_ACCESS)
        importer_count_unknown(e->file->im, opcode);
    else
        importer_count(e->file->im, "Accesses left out, as the trace lacks their addresses", 1);
}

// Of an instruction with an active lane and a role.
static bool execute(const execution *e, bool follows_shared_half) {
    const instruction *i = e->instruction;
    const char *operands = e->text + i->text_bytes;
    ws_record full;
    switch (i->role) {
    case ROLE_EXIT:
        e->state->exited |= e->mask;
        e->state->ended = true;
        e->state->gap++;
        return true;
    case ROLE_UNKNOWN_ACCESS:
    case ROLE_ADDRESS_MISSING:
        count_left_out(e);
        e->state->gap++;
        return true;
    case ROLE_BARRIER:
        write_strided(e, e->mask, 0, 0);
        return true;
    case ROLE_BULK:
        return write_bulk(e, operands);
    case ROLE_ACCESS:
        if (!(e->mask & i->lanes) || try_strided(e, operands))
            return true;
        if (!scan_addresses(e, operands, &full))
            return false;
        write_global(e, e->mask & i->lanes, &full);
        return true;
    case ROLE_GENERIC:
    case ROLE_ASYNC_COPY:
        if (!scan_addresses(e, operands, &full))
            return false;
        if (i->role == ROLE_GENERIC)
            write_generic(e, &full);
        else
            write_async_copy(e, follows_shared_half, &full);
        return true;
    default:
        return true;
    }
}

ALWAYS_INLINE bool scan_mask(const char **at, const char *end, uint64_t *mask) {
    static const char all[] = " ffffffff";
    if (end - *at >= (ptrdiff_t)sizeof all && memcmp(*at, all, sizeof all - 1) == 0) {
        *mask = UINT32_MAX;
        *at += sizeof all - 1;
        return is_blank(**at);
    }
    const char *start = skip_blanks(*at);
    return scan_hex(at, mask) && *at - start == MASK_DIGITS;
}

ALWAYS_INLINE bool read_instruction(kernel_file *k, const char *at, const char *end,
                                    const uint64_t columns[MAX_COLUMNS], ws_warp *warp,
                                    warp_state *state) {
    uint64_t pc, mask, line = k->has_line ? columns[k->columns - 1] : 0;
    if (UNLIKELY(!scan_hex(&at, &pc) || !scan_mask(&at, end, &mask)))
        return SOURCE_FAIL(k->in, "expected an instruction's PC and its 8-digit mask");
    instruction *i = &k->cache->entries[pc / 8 % CACHED_INSTRUCTIONS];
    if (UNLIKELY(i->stamp != k->cache->stamp || i->pc != pc || i->line != line ||
                 i->text_bytes > end - at || memcmp(at, i->text, i->text_bytes) != 0 ||
                 !ends_field(at + i->text_bytes))) {
        *i = (instruction){.pc = pc, .line = line};
        if (!parse_instruction(k, at, i))
            return false;
    }
    bool follows_shared_half = state->within_copy;
    state->within_copy = state->ended = false;
    if (i->role == ROLE_OTHER || !mask) {
        state->gap++;
        return true;
    }
    if (k->has_sm) {
        uint64_t sm = columns[k->columns - k->has_line - 2];
        if (sm >= WS_MAX_SMS)
            return SOURCE_FAIL(k->in, "SM %" PRIu64 " is past the limit of %d", sm, WS_MAX_SMS);
        warp->sm = (uint32_t)sm;
    }
    return execute(&(execution){k, i, at, warp, state, (uint32_t)mask}, follows_shared_half);
}

bool accelsim_instruction(kernel_file *k, const char *at, const char *end,
                          const uint64_t columns[MAX_COLUMNS], ws_warp *warp, warp_state *state) {
    return read_instruction(k, at, end, columns, warp, state);
}

bool accelsim_grouped_line(kernel_file *k, const char *line, const char *end, ws_warp *warp,
                           warp_state *state) {
    uint64_t columns[MAX_COLUMNS];
    return scan_columns(k, &line, columns) && read_instruction(k, line, end, columns, warp, state);
}
