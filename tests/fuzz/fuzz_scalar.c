// The four formats of one access after another. Each of them reads every input.
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    static const char *const formats[] = {"dinero", "lackey", "txt", "oracleGeneral"};
    const char *path = fuzz_file(data, bytes);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        fuzz_reader(path, formats[i]);
    return 0;
}
