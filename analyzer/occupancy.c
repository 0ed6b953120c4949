// The rules and units are those of CUDA's occupancy calculator.
#include "analyzer/occupancy.h"

enum { WARP_REGISTER_UNIT = 256, REGISTER_FILES = 4, SMEM_UNIT = 128 };

static uint64_t round_up(uint64_t value, uint64_t unit) {
    return (value + unit - 1) / unit * unit;
}

static uint64_t carveout_for(const size_list *carveouts, uint64_t needed) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < carveouts->count && (!i || bytes < needed); i++)
        bytes = carveouts->bytes[i];
    return bytes;
}

occupancy occupancy_of(const gpu *g, const ws_launch *launch) {
    uint64_t warps = g->sm.max_warps;
    if (g->sm.registers && launch->registers) {
        uint64_t per_warp = round_up((uint64_t)launch->registers * WS_LANES, WARP_REGISTER_UNIT);
        warps = MIN(warps, g->sm.registers / REGISTER_FILES / per_warp * REGISTER_FILES);
    }
    uint64_t blocks = MIN(warps / launch_block_warps(launch), g->sm.max_blocks);
    uint64_t smem = round_up(launch->smem_bytes + g->sm.smem_reserved, SMEM_UNIT);
    if (g->sm.smem && smem)
        blocks = MIN(blocks, g->sm.smem / smem);
    occupancy o = {.blocks = (uint32_t)MAX(blocks, 1), .fits = blocks > 0};
    o.l1_bytes = g->l1.cache.size - carveout_for(&g->l1.carveouts, o.blocks * smem);
    return o;
}
