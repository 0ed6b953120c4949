// Runs a sweep's jobs, and gathers what they found.
#pragma once

#include "cli/sweep/cluster.h"
#include "cli/sweep/plan.h"

typedef struct {
    results *found; // its first table has the columns of add_result_columns. NULL on failure
    char *failure;
} job_outcome;

// Does this rank's share, and leaves the cluster. Rank 0 then fills in every outcome.
// `parts` is the folder of parts, or NULL for none.
void sweep_run(const sweep_plan *plan, cluster place, const char *parts, job_outcome *outcomes);

// The table `sweep`, and `failures` if there are any.
results *sweep_gather(const sweep_plan *plan, const job_outcome *outcomes);
