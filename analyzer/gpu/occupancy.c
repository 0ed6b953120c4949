// The rules and units are those of CUDA's occupancy calculator.
#include "analyzer/gpu/occupancy.h"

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

// NVIDIA's driver leaves room for twice the blocks that can be resident, unless that would take
// much of L1 or the blocks are the largest there are. A kernel with no shared memory of its own
// gets room for four times the blocks, whatever its registers. See
// bench/hardware/h100/carve_out.csv.
static uint64_t generous_need(const gpu *g, const ws_launch *launch, uint64_t blocks,
                              uint64_t smem) {
    enum { LARGEST_BLOCK_WARPS = 32 };
    uint64_t warps = launch_block_warps(launch);
    if (!launch->smem_bytes)
        return MIN(4 * (g->sm.max_warps / warps), g->sm.max_blocks) * smem;
    if (warps >= LARGEST_BLOCK_WARPS)
        return blocks * smem;
    return MAX(blocks * smem, MIN(MIN(2 * blocks, g->sm.max_blocks) * smem, g->l1.cache.size / 2));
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
    uint64_t needed = g->l1.carveout_rule == CARVEOUT_GENEROUS
                          ? generous_need(g, launch, o.blocks, smem)
                          : o.blocks * smem;
    o.l1_bytes = g->l1.cache.size - g->l1.reserved - carveout_for(&g->l1.carveouts, needed);
    return o;
}
