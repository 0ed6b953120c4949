// Finished jobs, each saved as a file in OUTPUT.parts/: that is how a sweep resumes, and how ranks
// hand in their work. A part is named by a hash of all that its results depend on.
#pragma once

#include "cli/sweep/plan.h"

// The folder, to be freed. It is created if need be.
char *parts_open(const char *output, ws_error *error);
// Removes the parts, and the folder if nothing else is in it.
void parts_remove(const char *folder);

// Changes when the trace does. 0 for a pipe, whose jobs cannot be resumed.
uint64_t trace_stamp(const char *path);
// To be freed.
char *part_path(const char *folder, const sweep_plan *plan, const sweep_job *job, uint64_t stamp);
