#include "base/scratch_file.h"

#include "base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

// A signal handler walks this list at any moment, so entries are reused and never freed.
typedef struct entry {
    const char *_Atomic path;
    pid_t owner; // a forked child leaves its parent's files alone
    struct entry *next;
} entry;

static entry *_Atomic entries;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

static void remove_all(void) {
    for (entry *e = entries; e; e = e->next) {
        const char *path = atomic_exchange(&e->path, NULL);
        if (path && e->owner == getpid())
            unlink(path);
    }
}

static void remove_all_and_die(int number) {
    remove_all();
    raise(number);
}

// Lets a write past the limit on file sizes fail like any other. Children would inherit SIG_IGN.
static void carry_on(int number) {
    (void)number;
}

static void install_handlers(void) {
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGALRM,
                                SIGXCPU, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction earlier;
        struct sigaction ours = {.sa_handler = remove_all_and_die, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(fatal[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
            sigaction(fatal[i], &ours, NULL);
    }
    signal(SIGXFSZ, carry_on);
    atexit(remove_all);
}

static void remember(const char *path) {
    pthread_mutex_lock(&adding);
    entry *e = entries;
    if (!e)
        install_handlers();
    while (e && e->path)
        e = e->next;
    if (!e) {
        e = NEW(entry, 1);
        e->next = entries;
        entries = e;
    }
    e->owner = getpid();
    e->path = path;
    pthread_mutex_unlock(&adding);
}

char *scratch_file_create_in(const char *folder, ws_error *error) {
    char *path = text_format("%s/.warpsight-XXXXXX", folder);
    remember(path);
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        error_set(error, "cannot create a file in %s: %s", folder, strerror(errno));
        path[0] = 0;
        scratch_file_remove(path);
        return NULL;
    }
    close(descriptor);
    return path;
}

char *scratch_file_create(ws_error *error) {
    const char *folder = getenv("TMPDIR");
    char *path = scratch_file_create_in(folder && *folder ? folder : "/tmp", error);
    if (!path)
        error_prefix(error, "set TMPDIR to a folder for temporary files");
    return path;
}

void scratch_file_remove(char *path) {
    if (!path)
        return;
    unlink(path);
    for (entry *e = entries; e; e = e->next)
        if (e->path == path)
            e->path = NULL;
    free(path);
}

FILE *spool_create(ws_error *error) {
    char *path = scratch_file_create(error);
    FILE *spool = path ? fopen(path, "r+e") : NULL;
    if (path && !spool)
        error_set(error, "%s: cannot open: %s", path, strerror(errno));
    scratch_file_remove(path);
    return spool;
}
