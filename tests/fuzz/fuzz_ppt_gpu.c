#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    fuzz_reader(fuzz_file(data, bytes), "ppt-gpu");
    return 0;
}
