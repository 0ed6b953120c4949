// Allocation that cannot fail: running out of memory ends the process with status 2.
#pragma once

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Spares the compiler a test for NULL.
#define NOT_NULL(pointer) ((pointer) ? (pointer) : (__builtin_unreachable(), (pointer)))

// Visits the set bits of `mask` from the lowest, with `bit` as each one's position.
#define FOR_EACH_BIT(bit, mask)                                                                    \
    for (uint64_t bit##_rest = (mask), (bit) = 0;                                                  \
         bit##_rest && ((bit) = (uint64_t)__builtin_ctzll(bit##_rest), true);                      \
         bit##_rest &= bit##_rest - 1)

#define ALLOCATOR __attribute__((returns_nonnull, warn_unused_result))
ALLOCATOR void *allocate(size_t count, size_t size);                           // zeroed
ALLOCATOR void *allocate_aligned(size_t count, size_t size, size_t alignment); // likewise
ALLOCATOR void *reallocate(void *old, size_t count, size_t size);
ALLOCATOR char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_copy(const char *text); // NULL stays NULL

// From now on, back the heap with huge pages and keep what is freed. A replay touches tens of
// megabytes in as many milliseconds, and would spend a third of its time in page faults.
void memory_use_huge_pages(void);

#define NEW(type, count) ((type *)allocate((count), sizeof(type)))
#define NEW_ALIGNED(type, count) ((type *)allocate_aligned((count), sizeof(type), _Alignof(type)))

// A growing array. All zeros is an empty one; free `items` when done.
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

ALLOCATOR void *vector_grow(void *items, size_t *capacity, size_t needed, size_t size);

// Makes room for `extra` more items.
#define VECTOR_RESERVE(vector, extra)                                                              \
    (UNLIKELY((vector).count + (extra) > (vector).capacity || !(vector).items)                     \
         ? (void)((vector).items = vector_grow((vector).items, &(vector).capacity,                 \
                                               (vector).count + (extra), sizeof *(vector).items))  \
         : (void)0)
#define VECTOR_PUSH(vector, ...)                                                                   \
    do {                                                                                           \
        VECTOR_RESERVE(vector, 1);                                                                 \
        (vector).items[(vector).count] = (__VA_ARGS__);                                            \
        (vector).count++;                                                                          \
    } while (0)
// Adds zeroed items until the vector has at least `wanted`.
#define VECTOR_COVER(vector, wanted)                                                               \
    do {                                                                                           \
        if ((vector).count < (wanted)) {                                                           \
            size_t missing_items = (wanted) - (vector).count;                                      \
            VECTOR_RESERVE(vector, missing_items);                                                 \
            memset((vector).items + (vector).count, 0, missing_items * sizeof *(vector).items);    \
            (vector).count += missing_items;                                                       \
        }                                                                                          \
    } while (0)
#define VECTOR_BYTES(vector) ((uint64_t)(vector).capacity * sizeof *(vector).items)
#define VECTOR_SORT(vector, compare)                                                               \
    ((vector).count ? qsort((vector).items, (vector).count, sizeof *(vector).items, compare)       \
                    : (void)0)

// For comparison functions: -1, 0 or 1.
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))
