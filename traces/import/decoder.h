// The bytes of a file with any gzip, xz or zstd compression undone, and its checksums verified.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// A pipe, or a stretch of a file.
typedef struct {
    int descriptor;
    bool seekable;
    uint64_t offset, bytes; // if seekable
} file_span;

typedef struct decoder decoder;

// The descriptor stays the caller's.
decoder *decoder_open(file_span span, ws_error *error);
void decoder_close(decoder *d);

// Fills the buffer unless the data ends first. Returns the number of bytes, or -1.
ssize_t decoder_read(decoder *d, char *buffer, size_t bytes, ws_error *error);
bool decoder_is_compressed(const decoder *d);
// How much of the file itself has been read.
uint64_t decoder_consumed(const decoder *d);
