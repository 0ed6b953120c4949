// What --gpu reads: an INI preset or a gpgpusim.config.
#include "analyzer/gpu/gpu.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    gpu g;
    ws_error error = {0};
    if (!gpu_load(&g, fuzz_file(data, bytes), &error) && !error.message[0])
        abort();
    return 0;
}
