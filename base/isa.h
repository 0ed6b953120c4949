// Hot code is written once and compiled for each instruction set; the best one that the processor
// has is chosen at run time. A file in ISA_SOURCES names its functions with ISA(name), its header
// declares them with ISA_DECLARE, and callers use ISA_BEST(name).
#pragma once

#include "base/memory.h"

typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512 } isa_level;

// WARPSIGHT_SIMD=portable or avx2 in the environment lowers it.
isa_level isa_best(void);

#ifndef ISA_SUFFIX
#define ISA_SUFFIX portable
#endif
#define ISA_JOIN(name, suffix) name##_##suffix
#define ISA_EXPAND(name, suffix) ISA_JOIN(name, suffix)
#define ISA(name) ISA_EXPAND(name, ISA_SUFFIX)

#ifdef __x86_64__
#define ISA_DECLARE(type, name) type name##_portable, name##_avx2, name##_avx512
#define ISA_BEST(name)                                                                             \
    (isa_best() == ISA_AVX512 ? name##_avx512                                                      \
     : isa_best() == ISA_AVX2 ? name##_avx2                                                        \
                              : name##_portable)
#else
#define ISA_DECLARE(type, name) type name##_portable
#define ISA_BEST(name) name##_portable
#endif
