// Which launches of a trace the user asked about.
#pragma once

#include "traces/trace.h"

// NULL selects all. A launch must match both.
typedef struct {
    const char *kernel;   // an extended regular expression, found in the mangled or demangled name
    const char *launches; // a list of ranges, numbered from 1
} selection;

// Whether both are well formed.
bool selection_check(const selection *wanted, ws_error *error);
// Whether a kernel of this name, mangled or not, is wanted. `wanted` must be well formed.
bool selection_wants_kernel(const selection *wanted, const char *name);
// A flag per launch, to be freed. NULL if none matches, unless all of an empty trace are wanted.
bool *selection_resolve(const selection *wanted, const trace *t, ws_error *error);

typedef struct {
    uint64_t first, last;
} number_range;
typedef VECTOR(number_range) range_list;

// Such as "3", "2-5", "4-", "-4" or "1,7-9", with numbers from `least`, in decimal or after 0x.
// Adds to `ranges`, whose items the caller frees.
bool range_list_parse(const char *text, uint64_t least, range_list *ranges, ws_error *error);
// An empty list holds every number.
bool range_list_holds(const range_list *ranges, uint64_t number);
