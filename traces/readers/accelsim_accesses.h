// An instruction of an Accel-Sim trace, once its line has been parsed up to the addresses.
#pragma once

#include "traces/readers/accelsim.h"

enum { SPACES = WS_SMEM + 1 };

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

typedef struct {
    kernel_file *file;
    instruction *instruction;
    const char *text; // where the instruction's text starts
    const ws_warp *warp;
    warp_state *state;
    uint32_t mask;
} execution;

// From the start of an instruction's text.
bool accelsim_scan_opcode(const char **at, char opcode[WORD_BYTES]);
// Reads the addresses of an instruction that has an active lane, and writes its records.
bool accelsim_execute(const execution *e, bool follows_shared_half);
