#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20, HEAP_STEP_BYTES = 64 << 20, OWN_MAPPING_BYTES = 32 << 20 };

static char *_Atomic advised_heap_end; // NULL while huge pages are not wanted

static void advise_huge(char *begin, const char *end) {
    begin -= (uintptr_t)begin % (uintptr_t)getpagesize();
    madvise(begin, (size_t)(end - begin), MADV_HUGEPAGE);
}

static void *with_huge_pages(void *memory, size_t bytes) {
    char *advised = advised_heap_end;
    if (!advised)
        return memory;
    char *heap_end = sbrk(0);
    if (heap_end != advised &&
        atomic_compare_exchange_strong(&advised_heap_end, &advised, heap_end) && heap_end > advised)
        advise_huge(advised, heap_end);
    if (bytes >= OWN_MAPPING_BYTES)
        advise_huge(memory, (char *)memory + malloc_usable_size(memory));
    return memory;
}

void memory_use_huge_pages(void) {
    if (advised_heap_end)
        return;
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * OWN_MAPPING_BYTES);
    advised_heap_end = sbrk(0);
    // Growing the heap touches a page before it can be advised, and that huge page's worth stays
    // small. Of these two blocks, never touched, the first grows it and the second moves past that.
    static void *volatile skipped[2];
    for (size_t i = 0; i < COUNT_OF(skipped); i++)
        skipped[i] = reallocate(NULL, HUGE_PAGE_BYTES, 1);
}

static void *or_exit(void *memory) {
    if (!memory) {
        fputs("warpsight: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return with_huge_pages(or_exit(calloc(MAX(count, 1), size)), count * size);
}

void *allocate_aligned(size_t count, size_t size, size_t alignment) {
    size_t bytes = MAX(count, 1) * size;
    return memset(with_huge_pages(or_exit(aligned_alloc(alignment, bytes)), bytes), 0, bytes);
}

void *reallocate(void *old, size_t count, size_t size) {
    return with_huge_pages(or_exit(reallocarray(old, MAX(count, 1), size)), count * size);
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
