// The symbols of a cubin, which is an ELF file.
#pragma once

#include "base/memory.h"

typedef enum {
    SYMBOL_KERNEL,
    SYMBOL_CALLEE, // a function in a section of its own; others lie within their kernel
    SYMBOL_VARIABLE,
} symbol_role;

typedef struct {
    const char *name; // points into the cubin
    uint32_t index;
    symbol_role role;
} cubin_symbol;

// Free `items` when done.
typedef VECTOR(cubin_symbol) symbol_list;

// Empty if this is no cubin.
symbol_list cubin_symbols(const char *cubin, size_t bytes);
bool cubin_has_lines(const char *cubin, size_t bytes);
