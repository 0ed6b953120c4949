#include "tracer/cuda/collect/nvdisasm.h"

#include "tracer/cuda/cubin.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_DISASSEMBLERS = 8 };

// Such as "-fun=12,40".
static char *function_option(const disassembly *d) {
    symbol_list symbols = cubin_symbols(d->cubin, d->cubin_bytes);
    char *option = NULL;
    for (size_t i = 0; i < symbols.count; i++) {
        cubin_symbol s = symbols.items[i];
        if (s.role == SYMBOL_CALLEE || strcmp(s.name, d->kernel) == 0) {
            char *longer =
                text_format("%s%c%u", option ? option : "-fun", option ? ',' : '=', s.index);
            free(option);
            option = longer;
        }
    }
    free(symbols.items);
    return option;
}

// In a process group of its own, so that Ctrl-C leaves it to finish. Returns an error number.
static int spawn_nvdisasm(const disassembly *d, int input, int output, pid_t *child) {
    char *option = d->kernel ? function_option(d) : NULL;
    const char *argv[] = {d->nvdisasm, "-c", "-gi", "-ndf", "/dev/stdin", option, NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int failure = posix_spawnp(child, d->nvdisasm, &files, &attributes, (char **)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(option);
    return failure;
}

static void run(const disassembly *d, int cubin_file, listing_parser *parse, void *context,
                ws_error *problem) {
    int ends[2];
    pid_t child;
    if (write(cubin_file, d->cubin, d->cubin_bytes) != (ssize_t)d->cubin_bytes ||
        pipe2(ends, O_CLOEXEC) != 0) {
        error_set(problem, "its code could not be handed to nvdisasm");
        return;
    }
    int failure = spawn_nvdisasm(d, cubin_file, ends[1], &child);
    close(ends[1]);
    FILE *text = fdopen(ends[0], "r");
    parse(context, text);
    fclose(text);
    if (failure)
        error_set(problem, "nvdisasm did not start: %s", strerror(failure));
    else
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

static sem_t free_disassemblers;

static void allow_disassemblers(void) {
    sem_init(&free_disassemblers, 0, MAX_DISASSEMBLERS);
}

void nvdisasm_run(const disassembly *d, listing_parser *parse, void *context, ws_error *problem) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allow_disassemblers);
    TEMP_FAILURE_RETRY(sem_wait(&free_disassemblers));
    int cubin_file = memfd_create("cubin", MFD_CLOEXEC);
    run(d, cubin_file, parse, context, problem);
    close(cubin_file);
    sem_post(&free_disassemblers);
}
