#include "cli/sweep/cluster.h"

#include <stdlib.h>

#ifdef MPI_LIBRARY
#include <dlfcn.h>
#include <mpi.h>

static void *library;
#define MPI(function) ((__typeof__(function) *)dlsym(library, #function))
#define WORLD ((MPI_Comm)dlsym(library, "ompi_mpi_comm_world"))

// MPI's default error handler ends the job, so its calls need no checks.
static bool start_mpi(cluster *c, ws_error *error) {
    library = dlopen(MPI_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        return FAIL(error, "cannot load Open MPI: %s", dlerror());
    int provided, rank, ranks;
    MPI(MPI_Init_thread)(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI(MPI_Comm_rank)(WORLD, &rank);
    MPI(MPI_Comm_size)(WORLD, &ranks);
    *c = (cluster){(size_t)rank, (size_t)ranks};
    return true;
}

void cluster_leave(void) {
    if (library) {
        MPI(MPI_Barrier)(WORLD);
        MPI(MPI_Finalize)();
    }
}
#else
static bool start_mpi(cluster *c, ws_error *error) {
    (void)c;
    return FAIL(error, "this warpsight was built without Open MPI: install libopenmpi-dev, then "
                       "run `make`");
}

void cluster_leave(void) {}
#endif

bool cluster_join(cluster *c, ws_error *error) {
    *c = (cluster){0, 1};
    return !getenv("OMPI_COMM_WORLD_SIZE") || start_mpi(c, error);
}
