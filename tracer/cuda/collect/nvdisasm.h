// Runs NVIDIA's disassembler on a cubin. Any thread may, and only a few run at once.
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    const char *nvdisasm, *cubin;
    size_t cubin_bytes;
    const char *kernel; // only this and the functions that it may call; NULL for all
} disassembly;

typedef void listing_parser(void *context, FILE *text);
// Sets `problem` only if nvdisasm could not be run.
void nvdisasm_run(const disassembly *d, listing_parser *parse, void *context, ws_error *problem);
