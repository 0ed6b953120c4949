#include "traces/site_names.h"

#include "base/memory.h"

const char *const kind_names[] = {"load", "store", "atomic", "barrier"};
const char *const space_names[] = {"global", "local", "smem"};
const char *const hint_names[] = {
    "bypass_l1",   "read_only",   "evict_first",  "evict_last",   "last_use",
    "no_allocate", "prefetch_64", "prefetch_128", "prefetch_256", "no_wait",
    "async",       "bulk",        "matrix",
};

hints_text describe_hints(uint32_t hints) {
    hints_text result = {""};
    char *end = result.text;
    FOR_EACH_BIT (bit, hints & ((1u << HINT_COUNT) - 1))
        end = stpcpy(stpcpy(end, end == result.text ? "" : "+"), hint_names[bit]);
    return result;
}
