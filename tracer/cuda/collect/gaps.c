#include "tracer/cuda/collect/gaps.h"

#include "traces/opcode.h"

static const struct {
    const char *note;
    const char *opcodes[11];
} gaps[GAP_KINDS] = {
    [GAP_TENSOR_LOAD] = {"Tensor loads (TMA) were not captured: that needs the newer Sanitizer API "
                         "that `make deps` fetches.",
                         {"UTMALDG"}},
    [GAP_TENSOR_STORE] = {"Tensor stores and reductions (TMA) were not captured.",
                          {"UTMASTG", "UTMAREDG"}},
    [GAP_TEXTURE] = {"Texture and surface accesses were not captured.",
                     {"TEX", "TEXS", "TLD", "TLDS", "TLD4", "TXD", "SULD", "SUST", "SUATOM",
                      "SURED"}},
    [GAP_PREFETCH] = {"Prefetch instructions were not captured.",
                      {"CCTL.E.PF1", "CCTL.E.PF2", "CCTL.PF1", "CCTL.PF2", "UTMAPF", "UBLKPF"}},
    [GAP_MULTICAST_MEMORY] = {"Loads from multicast memory were not captured.", {"LDGMC"}},
    [GAP_MMA_OPERAND] = {"The tensor cores' own reads of shared memory were not captured.",
                         {"HGMMA", "IGMMA", "QGMMA", "BGMMA", "UTCHMMA", "UTCIMMA", "UTCQMMA",
                          "UTCOMMA", "UTCCP"}},
    [GAP_CLUSTER_COPY] = {"Asynchronous writes to other blocks' shared memory were not captured.",
                          {"UBLKCP.S.S", "UBLKRED.S.S", "STAS", "REDAS"}},
    [GAP_DEVICE_LAUNCH] = {"Kernels that it launched from the device were not captured.", {0}},
};

const char *gap_note(gap_kind gap) {
    return gaps[gap].note;
}

uint32_t gaps_of(const char *opcode) {
    for (uint32_t gap = 0; gap < GAP_KINDS; gap++)
        for (const char *const *known = gaps[gap].opcodes; *known; known++)
            if (opcode[0] == **known && opcode_is(opcode, *known))
                return 1U << gap;
    return 0;
}
