// Names the parts of global memory, so that results can be given per array.
//
// An array is the part of an allocation from one kernel argument up to the next, which also tells
// apart the tensors of a pool. It keeps one number and one name through the whole trace:
//     weights               the allocation's own name, or that of the first argument to point there
//     weights#2             a second array of that name
//     alloc3.launch5.arg2   in the third allocation; first passed to launch 5, as argument 2
//     alloc3                never passed as an argument
// A trace without allocations has `copyN` for what the host copied, and `regionN` for each further
// stretch of memory that its instructions cover.
#pragma once

#include "traces/trace.h"

enum { NO_ARRAY = 0 }; // the number for addresses outside every array; named "(other)"

typedef struct {
    uint64_t begin, end;
    uint32_t array;
} array_range;

// One launch's ranges, sorted and disjoint. Start with all zeros; free `items` when done.
typedef VECTOR(array_range) array_map;

typedef struct array_catalog array_catalog;

// Reads every record if the trace has no allocations, and otherwise none. `t` must outlive it.
array_catalog *array_catalog_open(const trace *t, ws_error *error);
void array_catalog_close(array_catalog *catalog);

// Arrays are numbered below this count, NO_ARRAY included.
uint32_t array_count(const array_catalog *catalog);
const char *array_name(const array_catalog *catalog, uint32_t array);
// NO_ARRAY if none has this name.
uint32_t array_named(const array_catalog *catalog, const char *name);

// Replaces the contents of `map`. One thread at a time; fastest with launches in ascending order.
void array_map_of_launch(array_catalog *catalog, size_t launch, array_map *map);

// The range that holds `address`; between arrays, the whole gap, with NO_ARRAY.
array_range array_range_at(const array_map *map, uint64_t address);

// The array's range; an empty one if it does not exist in this launch.
array_range array_range_of(const array_map *map, uint32_t array);

// `recent` remembers the last answer, which is nearly always right if one is kept per site. Zero it
// for each new map.
static inline uint32_t array_at(const array_map *map, uint64_t address, array_range *recent) {
    if (UNLIKELY(address - recent->begin >= recent->end - recent->begin))
        *recent = array_range_at(map, address);
    return recent->array;
}
