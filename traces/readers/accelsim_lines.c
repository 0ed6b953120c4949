// Instruction lines:
//     [block x y z, warp] [7 of the cluster] [SM, slot] [source line] PC MASK
//     count {register} OPCODE count {register} width [encoding addresses] [anything]
// The version in the header does not settle which columns there are, so their number does.
#include "traces/opcode.h"
#include "traces/readers/accelsim_accesses.h"

#include <inttypes.h>

enum {
    MASK_DIGITS = 8,
    CACHED_INSTRUCTIONS = 1 << 13,
};

// A line that only adds to its warp's gap, kept by the instruction that came before it.
typedef struct {
    uint64_t stamp;
    uint32_t entry, bytes;
    char text[80];
} idle_line;

struct instruction_cache {
    uint64_t stamp; // of the entries that hold
    uint32_t last_entry;
    idle_line followers[CACHED_INSTRUCTIONS];
    instruction entries[CACHED_INSTRUCTIONS];
};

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

ALWAYS_INLINE bool scan_columns(kernel_file *k, const char **at) {
    if (UNLIKELY(!k->layout_known) && !find_layout(k, *at))
        return false;
    for (uint32_t i = 0; i < k->columns; i++)
        if (UNLIKELY(!scan_decimal(at, &k->column[i]) || !is_blank(**at)))
            return SOURCE_FAIL(k->in,
                               "expected %u decimal columns before the PC, as in the lines above",
                               k->columns);
    return true;
}

bool accelsim_scan_columns(kernel_file *k, const char **at) {
    return scan_columns(k, at);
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

bool accelsim_scan_opcode(const char **at, char opcode[WORD_BYTES]) {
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
    if (!accelsim_scan_opcode(&at, opcode) || !skip_registers(&at) || !scan_decimal(&at, &width) ||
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

ALWAYS_INLINE bool read_instruction(kernel_file *k, const char *at, const char *end, ws_warp *warp,
                                    warp_state *state) {
    uint64_t pc, mask, line = k->has_line ? k->column[k->columns - 1] : 0;
    if (UNLIKELY(!scan_hex(&at, &pc) || !scan_mask(&at, end, &mask)))
        return SOURCE_FAIL(k->in, "expected an instruction's PC and its 8-digit mask");
    instruction *i = &k->cache->entries[k->cache->last_entry = pc / 8 % CACHED_INSTRUCTIONS];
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
        uint64_t sm = k->column[k->columns - k->has_line - 2];
        if (sm >= WS_MAX_SMS)
            return SOURCE_FAIL(k->in, "SM %" PRIu64 " is past the limit of %d", sm, WS_MAX_SMS);
        warp->sm = (uint32_t)sm;
    }
    return accelsim_execute(&(execution){k, i, at, warp, state, (uint32_t)mask},
                            follows_shared_half);
}

bool accelsim_instruction(kernel_file *k, const char *at, const char *end, ws_warp *warp,
                          warp_state *state) {
    return read_instruction(k, at, end, warp, state);
}

bool accelsim_grouped_line(kernel_file *k, const char *line, const char *end, ws_warp *warp,
                           warp_state *state) {
    instruction_cache *cache = k->cache;
    idle_line *follower = &cache->followers[cache->last_entry];
    const char *at = line;
    if (!scan_columns(k, &at) || !read_instruction(k, at, end, warp, state))
        return false;
    size_t bytes = (size_t)(end - line);
    if (cache->entries[cache->last_entry].role == ROLE_OTHER && bytes <= sizeof follower->text) {
        *follower = (idle_line){cache->stamp, cache->last_entry, (uint32_t)bytes, ""};
        memcpy(follower->text, line, bytes);
    }
    return true;
}

uint64_t accelsim_skip_idle_lines(kernel_file *k, uint64_t most, warp_state *state) {
    instruction_cache *cache = k->cache;
    uint64_t skipped = 0;
    for (; skipped < most; skipped++) {
        const idle_line *line = &cache->followers[cache->last_entry];
        if (line->stamp != cache->stamp || !source_skip_line(k->in, line->text, line->bytes))
            break;
        cache->last_entry = line->entry;
        state->within_copy = state->ended = false;
    }
    state->gap += skipped;
    return skipped;
}
