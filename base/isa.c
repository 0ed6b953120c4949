#include "base/isa.h"

static isa_level best;

__attribute__((constructor)) static void detect(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        best = ISA_AVX2;
    if (best && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd"))
        best = ISA_AVX512;
#endif
    const char *limit = getenv("WARPSIGHT_SIMD");
    if (limit && strcmp(limit, "portable") == 0)
        best = ISA_PORTABLE;
    if (limit && strcmp(limit, "avx2") == 0)
        best = MIN(best, ISA_AVX2);
}

isa_level isa_best(void) {
    return best;
}
