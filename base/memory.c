#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

static void *or_exit(void *memory) {
    if (!memory) {
        fputs("warpsight: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return or_exit(calloc(MAX(count, 1), size));
}

void *reallocate(void *old, size_t count, size_t size) {
    return or_exit(reallocarray(old, MAX(count, 1), size));
}

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    *capacity = MAX(needed, *capacity * 2);
    return reallocate(items, *capacity, size);
}

char *text_copy(const char *text) {
    return text ? or_exit(strdup(text)) : NULL;
}

char *text_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}
