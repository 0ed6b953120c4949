// What nvdisasm says about a cubin: the opcode and source line of each memory instruction, and
// which accesses the patches cannot see.
#pragma once

#include "base/memory.h"
#include "tracer/cuda/collect/gaps.h"

typedef struct {
    const char *file; // NULL if unknown
    uint32_t line;
} source_place;

typedef struct {
    uint64_t offset;
    char *opcode;
    source_place place;
} listed_instruction;

typedef struct {
    char *name;
    source_place start;
    uint32_t gaps;
    VECTOR(listed_instruction) instructions; // by offset
} listed_function;

typedef struct listing listing;

// Disassembles on a thread of its own: all of the cubin, or if it is large, only the function
// `kernel` and those that it may call. The arguments must outlive the listing.
listing *listing_start(const char *nvdisasm, const char *cubin, size_t bytes, const char *kernel);
// Whether a listing of a cubin this large serves all of its kernels.
bool listing_covers_cubin(size_t bytes);
void listing_free(listing *l);

// These two wait for the disassembly. The function is NULL if it is absent, and then the problem
// says why.
const listed_function *listing_function(listing *l, const char *name);
const char *listing_problem(listing *l);

// NULL if no memory instruction or barrier is there.
const listed_instruction *function_instruction(const listed_function *function, uint64_t offset);
