#include "plots/gnuplot.h"

#include "base/memory.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static image read_whole(int descriptor) {
    size_t size = (size_t)MAX(lseek(descriptor, 0, SEEK_END), 0);
    image whole = {.bytes = NEW(char, size + 1)};
    whole.size = pread(descriptor, whole.bytes, size, 0) == (ssize_t)size ? size : 0;
    return whole;
}

static bool run_with(const int streams[3], ws_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child;
    char *arguments[] = {"gnuplot", "--default-settings", NULL};
    int cause = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause)
        return FAIL(error,
                    "figures need gnuplot, which cannot be run: %s. Install it with "
                    "`sudo apt install gnuplot-nox` (Debian, Ubuntu), `sudo dnf install gnuplot` "
                    "or `conda install -c conda-forge gnuplot`",
                    strerror(cause));
    int status = 0;
    waitpid(child, &status, 0);
    if (status == 0)
        return true;
    image message = read_whole(streams[STDERR_FILENO]);
    error_set(error, "gnuplot failed: %s", message.bytes + message.size - MIN(message.size, 400));
    free(message.bytes);
    return false;
}

// Files in memory stand in for pipes, so that neither side can wait for the other.
bool gnuplot_run(const char *script, image *output, ws_error *error) {
    int streams[3];
    bool ok = true;
    for (int i = 0; i < 3; i++)
        ok &= (streams[i] = memfd_create("gnuplot", MFD_CLOEXEC)) >= 0;
    size_t length = strlen(script);
    ok = ok && pwrite(streams[STDIN_FILENO], script, length, 0) == (ssize_t)length;
    ok = ok ? run_with(streams, error)
            : FAIL(error, "cannot hand gnuplot its script: %s", strerror(errno));
    *output = read_whole(streams[STDOUT_FILENO]);
    for (int i = 0; i < 3; i++)
        close(streams[i]);
    return ok;
}

bool gnuplot_check(ws_error *error) {
    image nothing;
    bool ok = gnuplot_run("", &nothing, error);
    free(nothing.bytes);
    return ok;
}
