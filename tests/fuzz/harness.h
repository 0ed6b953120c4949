// What the libFuzzer targets share.
#pragma once

#include "base/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

// The path of a file in memory that holds these bytes, until the next call.
const char *fuzz_file(const uint8_t *data, size_t bytes);
// Reads a file as `format`, or as whatever it is recognised as if that is NULL. A failure must
// have a message, and a success must give a trace that is whole.
void fuzz_reader(const char *path, const char *format);
