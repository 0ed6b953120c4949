// The paths of files.
#pragma once

#include "base/memory.h"

// Leaves out a "./" that says nothing.
ALLOCATOR char *path_join(const char *folder, const char *name);
// "." for a bare name.
ALLOCATOR char *path_folder(const char *path);

// Both are false for a file that is not there.
bool path_is_same_file(const char *path, const char *other);
bool path_is_open_as(const char *path, int descriptor);
