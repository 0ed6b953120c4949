// Files that do not outlive the process: they go at exit() and at a fatal signal too.
#pragma once

#include "base/error.h"

#include <stdio.h>

// Makes an empty file under TMPDIR that only this user can read, and returns its path.
char *scratch_file_create(ws_error *error);
// The same in `folder`, under a hidden name.
char *scratch_file_create_in(const char *folder, ws_error *error);
// Removes the file, if it is still there, and frees `path`, which may be NULL.
void scratch_file_remove(char *path);

// A temporary file with no name, so that nothing is left behind however the process ends.
FILE *spool_create(ws_error *error);
