// Bringing memory into the CPU's cache before it is needed.
#pragma once

#include "base/memory.h"

enum { CPU_LINE_BYTES = 64 };

// A member that keeps a struct's data out of its neighbours' lines, which other threads write.
#define APART_FROM_OTHER_THREADS char apart[CPU_LINE_BYTES]

typedef struct {
    const char *begin, *end;
} memory_span;

static inline memory_span span_between(const void *begin, const void *end) {
    return (memory_span){begin, end};
}

// All at once. With loads, since the CPU drops prefetches that come this thick.
static inline void read_through(memory_span span) {
#pragma GCC unroll 8
    for (const volatile char *at = span.begin; at < span.end; at += CPU_LINE_BYTES)
        (void)*at;
}

// The next few lines, beside other work, and no nearer than the CPU's second level.
ALWAYS_INLINE void prefetch_more(memory_span *span, size_t lines) {
    if (span->begin >= span->end)
        return;
#pragma GCC unroll 16
    for (size_t line = 0; line < lines; line++)
        __builtin_prefetch(span->begin + line * CPU_LINE_BYTES, 0, 2);
    span->begin += lines * CPU_LINE_BYTES;
}
