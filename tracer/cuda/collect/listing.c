#include "tracer/cuda/collect/listing.h"

#include "base/text.h"
#include "traces/opcode.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// nvdisasm takes a quarter of a second to start, and about as long again for a cubin of this size.
enum { SMALL_CUBIN_BYTES = 256 << 10, MAX_DISASSEMBLERS = 8 };

struct listing {
    VECTOR(listed_function) functions;
    text_list files;
    ws_error problem;

    const char *nvdisasm, *cubin, *kernel;
    size_t cubin_bytes;
    pthread_mutex_t lock;
    pthread_t thread;
    bool running;
};

// ---- Accesses that no patch reports ----

static const struct {
    const char *note;
    const char *opcodes[11];
} gaps[GAP_KINDS] = {
    [GAP_TENSOR_LOAD] = {"Tensor loads (TMA) were not captured: that needs the newer Sanitizer API "
                         "that `make deps` fetches.",
                         {"UTMALDG"}},
    [GAP_TENSOR_STORE] = {"Tensor stores and reductions (TMA) were not captured.",
                          {"UTMASTG", "UTMAREDG"}},
    [GAP_TEXTURE] = {"Texture and surface accesses were not captured.",
                     {"TEX", "TEXS", "TLD", "TLDS", "TLD4", "TXD", "SULD", "SUST", "SUATOM",
                      "SURED"}},
    [GAP_PREFETCH] = {"Prefetch instructions were not captured.",
                      {"CCTL.E.PF1", "CCTL.E.PF2", "CCTL.PF1", "CCTL.PF2", "UTMAPF", "UBLKPF"}},
    [GAP_MULTICAST_MEMORY] = {"Loads from multicast memory were not captured.", {"LDGMC"}},
    [GAP_MMA_OPERAND] = {"The tensor cores' own reads of shared memory were not captured.",
                         {"HGMMA", "IGMMA", "QGMMA", "BGMMA", "UTCHMMA", "UTCIMMA", "UTCQMMA",
                          "UTCOMMA", "UTCCP"}},
    [GAP_CLUSTER_COPY] = {"Asynchronous writes to other blocks' shared memory were not captured.",
                          {"UBLKCP.S.S", "UBLKRED.S.S", "STAS", "REDAS"}},
    [GAP_DEVICE_LAUNCH] = {"Kernels that it launched from the device were not captured.", {0}},
};

const char *gap_note(gap_kind gap) {
    return gaps[gap].note;
}

static uint32_t gaps_of(const char *opcode) {
    for (uint32_t gap = 0; gap < GAP_KINDS; gap++)
        for (const char *const *known = gaps[gap].opcodes; *known; known++)
            if (opcode[0] == **known && opcode_is(opcode, *known))
                return 1U << gap;
    return 0;
}

// ---- Parsing ----

typedef struct {
    listing *into;
    source_place place;
    bool settled; // the comments since the last instruction have named a line worth keeping
} parser;

static bool is_toolkit_header(const char *file) {
    static const char *const patterns[] = {"*/targets/*/include/*", "*/cuda*/include/*",
                                           "*/nvidia/*/include/*", "/usr/include/*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], file, 0) == 0)
            return true;
    return false;
}

static const char *intern_file(listing *l, const char *file) {
    for (size_t i = l->files.count; i-- > 0;)
        if (strcmp(l->files.items[i], file) == 0)
            return l->files.items[i];
    VECTOR_PUSH(l->files, text_copy(file));
    return l->files.items[l->files.count - 1];
}

// Inlined code has a comment for each level, from the inside out. The innermost one that is the
// user's wins: a load belongs to the line that calls __ldg, not to the header that defines it.
static void parse_place(parser *p, char *file) {
    static const char separator[] = "\", line ";
    char *end = strstr(file, separator);
    if (!end || p->settled)
        return;
    *end = '\0';
    p->place.file = intern_file(p->into, file);
    p->place.line = (uint32_t)strtoul(end + strlen(separator), NULL, 10);
    p->settled = !is_toolkit_header(file);
}

static void parse_instruction(parser *p, listed_function *function, char *text) {
    uint64_t offset = strtoull(text, &text, 16);
    char *opcode = text + strspn(text, "*/ \t{");
    if (*opcode == '@') {
        opcode += strcspn(opcode, " ");
        opcode += strspn(opcode, " ");
    }
    if (strstr(opcode, "LaunchDevice") || strstr(opcode, "cudaGraphLaunch"))
        function->gaps |= 1U << GAP_DEVICE_LAUNCH;
    opcode[strcspn(opcode, " ;\n")] = '\0';
    function->gaps |= gaps_of(opcode);
    if (!function->start.file)
        function->start = p->place;
    p->settled = false;
    opcode_class class = opcode_describe(opcode, &(ws_site){0});
    if (class != OPCODE_OTHER && class != OPCODE_UNCACHED)
        VECTOR_PUSH(function->instructions,
                    (listed_instruction){offset, text_copy(opcode), p->place});
}

static char *after(char *text, const char *prefix) {
    return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static void parse_text(listing *l, FILE *text) {
    parser p = {.into = l};
    listed_function *function = NULL;
    char *line = NULL, *rest;
    for (size_t capacity = 0; getline(&line, &capacity, text) > 0;) {
        char *start = line + strspn(line, " \t");
        if ((rest = after(start, ".section\t.text."))) {
            char *name = text_format("%.*s", (int)strcspn(rest, ","), rest);
            VECTOR_PUSH(l->functions, (listed_function){.name = name});
            function = &l->functions.items[l->functions.count - 1];
            p = (parser){.into = l};
        } else if ((rest = after(start, "//## File \""))) {
            parse_place(&p, rest);
        } else if (function && (rest = after(start, "/*"))) {
            parse_instruction(&p, function, rest);
        }
    }
    free(line);
}

// ---- Running nvdisasm ----

bool listing_covers_cubin(size_t bytes) {
    return bytes <= SMALL_CUBIN_BYTES;
}

// Such as "-fun=12,40".
static char *function_option(const listing *l) {
    symbol_list symbols = cubin_symbols(l->cubin, l->cubin_bytes);
    char *option = NULL;
    for (size_t i = 0; i < symbols.count; i++) {
        cubin_symbol s = symbols.items[i];
        if (s.role == SYMBOL_CALLEE || strcmp(s.name, l->kernel) == 0) {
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
static int spawn_nvdisasm(const listing *l, int input, int output, pid_t *child) {
    char *option = listing_covers_cubin(l->cubin_bytes) ? NULL : function_option(l);
    const char *argv[] = {l->nvdisasm, "-c", "-gi", "-ndf", "/dev/stdin", option, NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int failure = posix_spawnp(child, l->nvdisasm, &files, &attributes, (char **)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(option);
    return failure;
}

static void run_nvdisasm(listing *l, int cubin_file) {
    int ends[2];
    pid_t child;
    if (write(cubin_file, l->cubin, l->cubin_bytes) != (ssize_t)l->cubin_bytes ||
        pipe2(ends, O_CLOEXEC) != 0) {
        error_set(&l->problem, "its code could not be handed to nvdisasm");
        return;
    }
    int failure = spawn_nvdisasm(l, cubin_file, ends[1], &child);
    close(ends[1]);
    FILE *text = fdopen(ends[0], "r");
    parse_text(l, text);
    fclose(text);
    if (failure)
        error_set(&l->problem, "nvdisasm did not start: %s", strerror(failure));
    else
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

static sem_t free_disassemblers;

static void allow_disassemblers(void) {
    sem_init(&free_disassemblers, 0, MAX_DISASSEMBLERS);
}

static void *disassemble(void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allow_disassemblers);
    TEMP_FAILURE_RETRY(sem_wait(&free_disassemblers));
    int cubin_file = memfd_create("cubin", MFD_CLOEXEC);
    run_nvdisasm(argument, cubin_file);
    close(cubin_file);
    sem_post(&free_disassemblers);
    return NULL;
}

listing *listing_start(const char *nvdisasm, const char *cubin, size_t bytes, const char *kernel) {
    listing *l = NEW(listing, 1);
    pthread_mutex_init(&l->lock, NULL);
    error_set(&l->problem, "nvdisasm did not list it");
    l->nvdisasm = nvdisasm;
    l->cubin = cubin;
    l->cubin_bytes = bytes;
    l->kernel = kernel;
    l->running = pthread_create(&l->thread, NULL, disassemble, l) == 0;
    return l;
}

static void wait_for(listing *l) {
    pthread_mutex_lock(&l->lock);
    if (l->running)
        pthread_join(l->thread, NULL);
    l->running = false;
    pthread_mutex_unlock(&l->lock);
}

void listing_free(listing *l) {
    if (!l)
        return;
    wait_for(l);
    for (size_t f = 0; f < l->functions.count; f++) {
        listed_function *function = &l->functions.items[f];
        for (size_t i = 0; i < function->instructions.count; i++)
            free(function->instructions.items[i].opcode);
        free(function->instructions.items);
        free(function->name);
    }
    free(l->functions.items);
    text_list_free(&l->files);
    free(l);
}

// ---- Look-ups ----

const listed_function *listing_function(listing *l, const char *name) {
    wait_for(l);
    for (size_t i = 0; i < l->functions.count; i++)
        if (strcmp(l->functions.items[i].name, name) == 0)
            return &l->functions.items[i];
    return NULL;
}

const char *listing_problem(listing *l) {
    wait_for(l);
    return l->problem.message;
}

static int by_offset(const void *offset, const void *instruction) {
    return ORDER_OF(*(const uint64_t *)offset, ((const listed_instruction *)instruction)->offset);
}

const listed_instruction *function_instruction(const listed_function *function, uint64_t offset) {
    return function->instructions.count
               ? bsearch(&offset, function->instructions.items, function->instructions.count,
                         sizeof(listed_instruction), by_offset)
               : NULL;
}
