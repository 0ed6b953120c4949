// Compression, tar files, folders and the recognition of formats.
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    fuzz_reader(fuzz_file(data, bytes), NULL);
    return 0;
}
