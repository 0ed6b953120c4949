// Seeded traces whose lanes are whole sectors, so that a model needs no partial writes.
#pragma once

#include "tests/support/built_trace.h"

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, SECTORS_PER_LINE = LINE_BYTES / SECTOR_BYTES };

// Two launches of the kernel "k", of `records` each, with up to 8 lanes. The lanes are drawn from
// the first `lines` lines, low ones more often. The sites' widths are SECTOR_BYTES.
trace *sector_trace(uint64_t *seed, const ws_site *sites, size_t site_count, uint32_t records,
                    uint32_t lines);
