// Kernel names as people know them.
#pragma once

#include "base/memory.h"

// The C++ name, with its arguments. A name that is not mangled is copied.
ALLOCATOR char *demangle(const char *name);

// A name, mangled or not, for display in at most `width` columns. It has no return type or
// arguments, and loses inner template lists, namespaces, and at last its middle, until it fits.
ALLOCATOR char *short_name(const char *name, size_t width);

// The short name of each, where different names that would look alike end in " #1", " #2" and so
// on, in order of first appearance. Free each of them, and the array.
ALLOCATOR char **short_names(const char *const *names, size_t count, size_t width);
