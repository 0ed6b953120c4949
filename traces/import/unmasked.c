#include "traces/import/unmasked.h"

#include "traces/opcode.h"

// Offset 0 is valid in shared memory, and is most often lane 0's.
static uint32_t guess_smem_mask(const ws_record *full, uint32_t nonzero) {
    return nonzero | (!nonzero || full->address[1]);
}

bool guess_access(importer *im, ws_site *site, ws_record *full, bool only_device_addresses) {
    opcode_class class = opcode_describe(site->opcode, site);
    if (class == OPCODE_OTHER)
        importer_count_unknown(im, site->opcode);
    if (class != OPCODE_ACCESS && class != OPCODE_GENERIC)
        return false;
    if (site->hints & WS_HINT_BULK) {
        importer_count(im, "Bulk copies left out, as the trace lacks their addresses", 1);
        return false;
    }
    if (class == OPCODE_GENERIC)
        importer_count(im, "Generic accesses taken as global, as the trace does not give the space",
                       1);
    uint32_t nonzero = 0, device = 0, offsets = 0;
    for (uint32_t lane = 0; lane < WS_LANES; lane++) {
        nonzero |= (uint32_t)(full->address[lane] != 0) << lane;
        device |= (uint32_t)is_device_address(full->address[lane]) << lane;
        offsets |= (uint32_t)is_smem_offset(full->address[lane]) << lane;
    }
    if (site->hints & WS_HINT_ASYNC && !device && nonzero & offsets)
        describe_smem_half(site);
    full->mask = nonzero;
    if (site->space == WS_SMEM) {
        full->mask = guess_smem_mask(full, nonzero) & opcode_lanes(site->opcode);
    } else if (site->space == WS_GLOBAL && (only_device_addresses || device) && nonzero != device) {
        importer_count(im, "Requests with lanes left out for addresses that no GPU has", 1);
        full->mask = device;
    }
    return full->mask;
}
