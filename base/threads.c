// By default an idle OpenMP thread spins for milliseconds. On a busy machine that starves the
// thread it waits for, and a replay takes thirty times as long. libgomp has no call to change this,
// but reads the environment as it starts. Being linked in, it starts after the constructor below.
#include "base/threads.h"

#include <stdbool.h>
#include <stdlib.h>

static const char *const SPIN_VARIABLE = "GOMP_SPINCOUNT";
static bool was_set_here;

__attribute__((constructor(101))) static void shorten_spinning(void) {
    was_set_here = !getenv(SPIN_VARIABLE) && !getenv("OMP_WAIT_POLICY");
    if (was_set_here)
        setenv(SPIN_VARIABLE, "4000", true);
}

void threads_restore_environment(void) {
    if (was_set_here)
        unsetenv(SPIN_VARIABLE);
}
