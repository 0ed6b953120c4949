// Bulk and tensor copies, which the device reports in a few words, as records of global memory.
#pragma once

#include "tracer/cuda/ring.h"
#include "traces/record.h"

// Takes a record whose lanes are pieces of `width` bytes. Its site is yet to be set.
typedef void piece_sink(void *context, uint32_t width, record *pieces);

void expand_bulk_copy(uint64_t address, uint64_t bytes, piece_sink *sink, void *context);
// The parts of the box that lie within the tensor. False for a copy that is not a plain tile.
bool expand_tensor_copy(const uint64_t payload[TENSOR_WORDS], piece_sink *sink, void *context);
