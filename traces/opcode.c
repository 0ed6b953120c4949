#include "traces/opcode.h"

#include "base/memory.h"

enum { DEFAULT_WIDTH = 4, MATRIX_ROW_BYTES = 16, BULK = WS_HINT_BULK | WS_HINT_NO_WAIT };

static const struct {
    const char *start;
    opcode_class class;
    ws_kind kind;
    ws_space space;
    uint32_t hints;
} mnemonics[] = {
    {"LDG", OPCODE_ACCESS, WS_LOAD, WS_GLOBAL, 0},
    {"STG", OPCODE_ACCESS, WS_STORE, WS_GLOBAL, 0},
    {"ATOMG", OPCODE_ACCESS, WS_ATOMIC, WS_GLOBAL, 0},
    {"REDG", OPCODE_ACCESS, WS_ATOMIC, WS_GLOBAL, WS_HINT_NO_WAIT},
    {"RED", OPCODE_GENERIC, WS_ATOMIC, WS_GLOBAL, WS_HINT_NO_WAIT},
    {"LD", OPCODE_GENERIC, WS_LOAD, WS_GLOBAL, 0},
    {"ST", OPCODE_GENERIC, WS_STORE, WS_GLOBAL, 0},
    {"ATOM", OPCODE_GENERIC, WS_ATOMIC, WS_GLOBAL, 0},
    {"LDL", OPCODE_ACCESS, WS_LOAD, WS_LOCAL, 0},
    {"STL", OPCODE_ACCESS, WS_STORE, WS_LOCAL, 0},
    {"LDS", OPCODE_ACCESS, WS_LOAD, WS_SMEM, 0},
    {"STS", OPCODE_ACCESS, WS_STORE, WS_SMEM, 0},
    {"ATOMS", OPCODE_ACCESS, WS_ATOMIC, WS_SMEM, 0},
    {"STAS", OPCODE_ACCESS, WS_STORE, WS_SMEM, WS_HINT_NO_WAIT},
    {"REDAS", OPCODE_ACCESS, WS_ATOMIC, WS_SMEM, WS_HINT_NO_WAIT},
    {"LDSM", OPCODE_ACCESS, WS_LOAD, WS_SMEM, WS_HINT_MATRIX},
    {"STSM", OPCODE_ACCESS, WS_STORE, WS_SMEM, WS_HINT_MATRIX},
    {"LDGSTS", OPCODE_ACCESS, WS_LOAD, WS_GLOBAL, WS_HINT_ASYNC | WS_HINT_NO_WAIT},
    {"UTMALDG", OPCODE_ACCESS, WS_LOAD, WS_GLOBAL, BULK | WS_HINT_BYPASS_L1},
    {"UBLKCP.S.G", OPCODE_ACCESS, WS_LOAD, WS_GLOBAL, BULK | WS_HINT_BYPASS_L1},
    {"UTMASTG", OPCODE_ACCESS, WS_STORE, WS_GLOBAL, BULK | WS_HINT_BYPASS_L1},
    {"UBLKCP.G.S", OPCODE_ACCESS, WS_STORE, WS_GLOBAL, BULK | WS_HINT_BYPASS_L1},
    {"UTMAREDG", OPCODE_ACCESS, WS_ATOMIC, WS_GLOBAL, BULK | WS_HINT_BYPASS_L1},
    {"UBLKRED.G.S", OPCODE_ACCESS, WS_ATOMIC, WS_GLOBAL, BULK | WS_HINT_BYPASS_L1},
    {"BAR.ARV", OPCODE_BARRIER, WS_BARRIER, WS_GLOBAL, WS_HINT_NO_WAIT},
    {"BAR", OPCODE_BARRIER, WS_BARRIER, WS_GLOBAL, 0},
};

static const char *const uncached[] = {"LDC",   "LDCU",    "ULDC",   "CCTL",   "CCTLL",   "QSPC",
                                       "SYNCS", "ARRIVES", "UTMAPF", "UBLKPF", "UTMACCTL"};

// A bare .SYS or .GPU is only a scope, which Volta and Turing print on ordinary accesses.
static const struct {
    const char *suffix;
    uint32_t hint;
} hint_suffixes[] = {
    {"STRONG.GPU", WS_HINT_BYPASS_L1}, {"STRONG.SYS", WS_HINT_BYPASS_L1},
    {"BYPASS", WS_HINT_BYPASS_L1},     {"MMIO", WS_HINT_BYPASS_L1},
    {"CG", WS_HINT_BYPASS_L1},         {"CV", WS_HINT_BYPASS_L1},
    {"CONSTANT", WS_HINT_READ_ONLY},   {"CI", WS_HINT_READ_ONLY},
    {"EF", WS_HINT_EVICT_FIRST},       {"CS", WS_HINT_EVICT_FIRST},
    {"EL", WS_HINT_EVICT_LAST},        {"LU", WS_HINT_LAST_USE},
    {"NA", WS_HINT_NO_ALLOCATE},       {"LTC64B", WS_HINT_PREFETCH_64},
    {"LTC128B", WS_HINT_PREFETCH_128}, {"LTC256B", WS_HINT_PREFETCH_256},
};

bool opcode_is(const char *opcode, const char *mnemonic) {
    size_t length = strlen(mnemonic);
    return strncmp(opcode, mnemonic, length) == 0 && (!opcode[length] || opcode[length] == '.');
}

static bool has_suffix(const char *opcode, const char *suffix) {
    for (const char *dot = strchr(opcode, '.'); dot; dot = strchr(dot + 1, '.'))
        if (opcode_is(dot + 1, suffix))
            return true;
    return false;
}

// The bytes that a suffix such as 64, U8, F64 or BF16x2 stands for; 0 for any other.
static uint32_t suffix_bytes(const char *suffix) {
    char *end;
    unsigned long bits = strtoul(suffix + strspn(suffix, "USBF"), &end, 10);
    if (*end == 'x' || *end == 'X')
        bits *= strtoul(end + 1, &end, 10);
    bool is_size = bits >= 8 && bits <= 256 && (bits & (bits - 1)) == 0;
    return is_size && opcode_is(end, "") ? (uint32_t)bits / 8 : 0;
}

static uint32_t access_width(const char *opcode) {
    for (const char *dot = strchr(opcode, '.'); dot; dot = strchr(dot + 1, '.'))
        if (suffix_bytes(dot + 1))
            return suffix_bytes(dot + 1);
    return DEFAULT_WIDTH;
}

static uint32_t suffix_hints(const char *opcode) {
    uint32_t hints = 0;
    for (size_t i = 0; i < COUNT_OF(hint_suffixes); i++)
        if (has_suffix(opcode, hint_suffixes[i].suffix))
            hints |= hint_suffixes[i].hint;
    return hints;
}

opcode_class opcode_describe(const char *opcode, ws_site *site) {
    for (size_t i = 0; i < COUNT_OF(mnemonics); i++) {
        if (!opcode_is(opcode, mnemonics[i].start))
            continue;
        site->kind = mnemonics[i].kind;
        site->space = mnemonics[i].space;
        site->hints = mnemonics[i].hints | suffix_hints(opcode);
        site->width = site->kind == WS_BARRIER       ? 0
                      : site->hints & WS_HINT_MATRIX ? MATRIX_ROW_BYTES
                                                     : access_width(opcode);
        return mnemonics[i].class;
    }
    for (size_t i = 0; i < COUNT_OF(uncached); i++)
        if (opcode_is(opcode, uncached[i]))
            return OPCODE_UNCACHED;
    return OPCODE_OTHER;
}

uint32_t opcode_lanes(const char *opcode) {
    if ((!opcode_is(opcode, "LDSM") && !opcode_is(opcode, "STSM")) || has_suffix(opcode, "4"))
        return UINT32_MAX;
    return has_suffix(opcode, "2") ? 0xffff : 0xff;
}
