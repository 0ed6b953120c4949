// A checksum after the end of an HDF5 file. HDF5 has none on the heap that holds text attributes,
// and a flipped bit there can crash the library. Other readers ignore these bytes, and a program
// that edits the file cuts them off.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// The caller checks `file` for a failed write.
void seal_append(FILE *file);
// False only if the file has a seal that does not match.
bool seal_holds(const char *path);
