#include "tracer/cuda/collect/program.h"

#include "base/path.h"
#include "base/text.h"
#include "tracer/cuda/protocol.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY_NAME "libwarpsight-cuda.so"

// NULL if it is not there.
static char *file_beside(const char *neighbour, const char *name) {
    char *folder = path_folder(neighbour), *path = path_join(folder, name);
    char *found = realpath(path, NULL);
    free(path);
    free(folder);
    return found;
}

static char *find_library(void) {
    const char *chosen = getenv("WARPSIGHT_TRACER");
    if (chosen)
        return realpath(chosen, NULL);
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return NULL;
    char *library = file_beside(self, "cuda/" LIBRARY_NAME);
    if (!library)
        library = file_beside(self, "../lib/warpsight/" LIBRARY_NAME);
    free(self);
    return library;
}

bool tracer_find(tracer_files *files, ws_error *error) {
    *files = (tracer_files){.library = find_library()};
    if (!files->library)
        return FAIL(error, "the GPU tracer, " LIBRARY_NAME ", is missing. It is built only where "
                           "CUDA's nvcc and the Compute Sanitizer API are found: put nvcc on the "
                           "PATH and run `make deps all`, which fetches the API if need be");
    files->nvdisasm = file_beside(files->library, "nvdisasm");
    if (!files->nvdisasm)
        files->nvdisasm = text_copy("nvdisasm");
    return true;
}

// ---- The environment ----

// The variable's earlier value stays in front, for the libraries that insist on being first.
static void extend_list(text_list *variables, const char *name, const char *value) {
    const char *earlier = getenv(name);
    VECTOR_PUSH(*variables, earlier && *earlier ? text_format("%s=%s:%s", name, earlier, value)
                                                : text_format("%s=%s", name, value));
}

static bool is_set_in(const text_list *variables, size_t count, const char *setting) {
    for (size_t i = 0; i < count; i++)
        if (strncmp(variables->items[i], setting, strcspn(setting, "=") + 1) == 0)
            return true;
    return false;
}

static text_list traced_environment(const char *library, const char *collector_address) {
    text_list variables = {0};
    VECTOR_PUSH(variables, text_format(SOCKET_VARIABLE "=%s", collector_address));
    if (strchr(library, ' ')) { // which would separate two entries of LD_PRELOAD
        char *folder = path_folder(library);
        extend_list(&variables, "LD_LIBRARY_PATH", folder);
        free(folder);
        library = strrchr(library, '/') + 1;
    }
    extend_list(&variables, "LD_PRELOAD", library);
    size_t ours = variables.count;
    for (char **setting = environ; *setting; setting++)
        if (!is_set_in(&variables, ours, *setting))
            VECTOR_PUSH(variables, text_copy(*setting));
    VECTOR_PUSH(variables, NULL);
    return variables;
}

// ---- Signals ----

static const int forwarded[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
static _Atomic pid_t running_program;

// What the terminal sends has reached the program already.
static void forward(int number, siginfo_t *about, void *unused) {
    (void)unused;
    pid_t program = running_program;
    if (program && about->si_code != SI_KERNEL)
        kill(program, number);
}

// Handlers, unlike ignoring, are not inherited, so the program starts as it would on its own.
static void catch_signal(int number) {
    struct sigaction before, ours = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &ours, NULL);
}

bool program_run(char **argv, const char *library, const char *collector_address, int *status,
                 ws_error *error) {
    for (size_t i = 0; i < COUNT_OF(forwarded); i++)
        catch_signal(forwarded[i]);
    text_list variables = traced_environment(library, collector_address);
    pid_t program;
    int failure = posix_spawnp(&program, argv[0], NULL, NULL, argv, variables.items);
    text_list_free(&variables);
    if (failure)
        return FAIL(error, "cannot run %s: %s", argv[0], strerror(failure));
    running_program = program;
    signal(SIGXFSZ, SIG_IGN); // a limit on file sizes is then a failed write like any other
    int how = 0;
    TEMP_FAILURE_RETRY(waitpid(program, &how, 0));
    running_program = 0;
    *status = WIFSIGNALED(how) ? 128 + WTERMSIG(how) : WEXITSTATUS(how);
    return true;
}
