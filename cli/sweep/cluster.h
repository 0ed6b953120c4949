// This process's place among those that mpirun started. Without mpirun it is the only one, and
// MPI is never loaded.
#pragma once

#include "base/error.h"

typedef struct {
    size_t rank, ranks;
} cluster;

bool cluster_join(cluster *c, ws_error *error);
// Waits until every rank has come here.
void cluster_leave(void);
