// Formats that print an opcode and lanes' addresses, but no mask: inactive lanes show 0, or else
// whatever their registers held.
#pragma once

#include "traces/import/importer.h"

// Whether this can be in a GPU's global memory: not a small integer, nor floating-point bits.
static inline bool is_device_address(uint64_t address) {
    return address >> 32 && !(address >> 57);
}

// Describes `site->opcode` in `site`, and guesses `full->mask` from the addresses. With
// `only_device_addresses`, global lanes with any other are inactive. False if it is no access.
bool guess_access(importer *im, ws_site *site, ws_record *full, bool only_device_addresses);
