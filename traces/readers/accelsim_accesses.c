#include "traces/readers/accelsim_accesses.h"

#include "traces/opcode.h"

enum {
    WINDOW_BYTES = 16 << 20, // of shared and of local memory among generic addresses
    SECTOR_BYTES = 32,
};
enum { ENCODING_LIST, ENCODING_STRIDE, ENCODING_DELTAS, ENCODING_BULK_LIST, ENCODING_BULK_DELTAS };

// `space` is WS_GLOBAL for the opcode's own space.
static void add_site(const execution *e, ws_space space) {
    char opcode[WORD_BYTES];
    const char *at = e->text;
    accelsim_scan_opcode(&at, opcode);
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
        // The 0x tells an address from an immediate.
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
    accelsim_scan_opcode(&at, opcode);
    if (e->instruction->role == ROLE_UNKNOWN_ACCESS)
        importer_count_unknown(e->file->im, opcode);
    else
        importer_count(e->file->im, "Accesses left out, as the trace lacks their addresses", 1);
}

bool accelsim_execute(const execution *e, bool follows_shared_half) {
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
