#include "tests/fuzz/harness.h"

#include "traces/input.h"

#include <omp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    char path[32];
} memory_file;

static const char *refill(memory_file *file, const uint8_t *data, size_t bytes) {
    if (!file->path[0]) {
        omp_set_num_threads(1);
        file->descriptor = memfd_create("fuzz", 0);
        snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    }
    if (ftruncate(file->descriptor, 0) != 0 || pwrite(file->descriptor, data, bytes, 0) < 0)
        abort();
    return file->path;
}

const char *fuzz_file(const uint8_t *data, size_t bytes) {
    static memory_file input;
    return refill(&input, data, bytes);
}

void fuzz_reader(const char *path, const char *format) {
    static memory_file output;
    input_settings settings = {.format = format, .skip_missing = true};
    ws_error error = {0};
    trace *t = input_import(path, &settings, refill(&output, (const uint8_t *)"", 0), 1, &error);
    if (t ? !trace_verify(t, &error) : !error.message[0]) {
        fprintf(stderr, "%s\n", t ? error.message : "a failure without a message");
        abort();
    }
    trace_close(t);
}
