// What the parts of the Accel-Sim reader share. accelsim.c follows the lists of kernel files,
// accelsim_kernel.c a file's header and structure, accelsim_lines.c its instructions, and
// accelsim_accesses.c their addresses.
#pragma once

#include "traces/import/importer.h"

typedef struct {
    uint64_t gap;
    uint32_t exited;  // the lanes that have ended
    bool ended;       // its last instruction was EXIT
    bool within_copy; // its last instruction was the shared half of an LDGSTS
} warp_state;

enum { PLACE_COLUMNS = 4, MAX_COLUMNS = 14 };

typedef struct instruction_cache instruction_cache;

typedef struct {
    importer *im;
    source *in;
    instruction_cache *cache;
    import_launch launch;
    uint64_t smem_base, local_base;
    // The columns before the PC, as the first instruction line shows them.
    bool layout_known, has_sm, has_line;
    uint32_t columns;
    uint64_t column[MAX_COLUMNS]; // of the line last scanned
    uint64_t zero_requests;
} kernel_file;

instruction_cache *instruction_cache_new(void);
// Call it before each kernel file.
void instruction_cache_clear(instruction_cache *cache);

// Reads the columns before the PC, and moves `*at` past them.
bool accelsim_scan_columns(kernel_file *k, const char **at);
// Reads the rest of the line, which ends at `end`, and writes its records.
bool accelsim_instruction(kernel_file *k, const char *at, const char *end, ws_warp *warp,
                          warp_state *state);
// Both of those, for a line of a warp that is known.
bool accelsim_grouped_line(kernel_file *k, const char *line, const char *end, ws_warp *warp,
                           warp_state *state);
// Most lines touch no memory, and follow the same line as last time. This passes over up to `most`
// such lines without parsing them, and returns how many.
uint64_t accelsim_skip_idle_lines(kernel_file *k, uint64_t most, warp_state *state);
bool accelsim_check_warp(kernel_file *k, uint64_t warp);

// From the byte after the header's NUL. `blocks` gets the number that the file holds.
bool accelsim_read_tracez(kernel_file *k, uint64_t header_bytes, uint64_t *blocks);

bool accelsim_is_kernel_file(const source *in);
bool accelsim_read_kernel(importer *im, source *in, instruction_cache *cache, uint32_t context);
