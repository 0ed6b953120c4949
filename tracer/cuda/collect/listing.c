#include "tracer/cuda/collect/listing.h"

#include "base/text.h"
#include "tracer/cuda/collect/nvdisasm.h"
#include "traces/opcode.h"

#include <fnmatch.h>
#include <pthread.h>

// nvdisasm takes a quarter of a second to start, and about as long again for a cubin of this size.
enum { SMALL_CUBIN_BYTES = 256 << 10 };

struct listing {
    VECTOR(listed_function) functions;
    text_list files;
    ws_error problem;

    disassembly job;
    pthread_mutex_t lock;
    pthread_t thread;
    bool running;
};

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

static void parse_text(void *context, FILE *text) {
    listing *l = context;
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

// ---- Starting and waiting ----

bool listing_covers_cubin(size_t bytes) {
    return bytes <= SMALL_CUBIN_BYTES;
}

static void *disassemble(void *argument) {
    listing *l = argument;
    nvdisasm_run(&l->job, parse_text, l, &l->problem);
    return NULL;
}

listing *listing_start(const char *nvdisasm, const char *cubin, size_t bytes, const char *kernel) {
    listing *l = NEW(listing, 1);
    pthread_mutex_init(&l->lock, NULL);
    error_set(&l->problem, "nvdisasm did not list it");
    l->job = (disassembly){nvdisasm, cubin, bytes, listing_covers_cubin(bytes) ? NULL : kernel};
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
