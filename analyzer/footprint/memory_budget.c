#include "analyzer/footprint/memory_budget.h"

#include "base/number.h"

#include <unistd.h>

uint64_t default_max_memory(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
}

bool fail_over_budget(ws_error *error, const char *what, uint64_t max_memory) {
    return FAIL(error,
                "it takes more than --max-memory (%s) to %s. Raise that, or choose fewer "
                "launches with --launch and --cold",
                number_bytes(max_memory).text, what);
}
