// The adaptor for GPGPU-Sim 4.x and Accel-Sim: it reads their C++ objects and calls the functions
// of warpsight_simulator.h. Include it last; docs/simulators.md says where each call goes.
#ifndef WARPSIGHT_GPGPUSIM_H
#define WARPSIGHT_GPGPUSIM_H

#include "warpsight_simulator.h"

namespace warpsight {

// Accel-Sim keeps generic addresses, which lie in aligned windows of 16 MiB.
const uint64_t window_offset_mask = (1 << 24) - 1;

inline bool start(gpgpu_sim *gpu) {
    const shader_core_config *config = gpu->getShaderCoreConfig();
    ws_device device = {};
    device.name = "GPGPU-Sim";
    device.sm_version = 10 * gpu->compute_capability_major() + gpu->compute_capability_minor();
    device.sms = config->num_shader();
    device.threads_per_sm = config->n_thread_per_shader;
    device.blocks_per_sm = config->max_cta_per_core;
    device.registers_per_sm = config->gpgpu_shader_registers;
    device.smem_per_sm = config->gpgpu_shmem_size;
    return ws_sim_start("GPGPU-Sim", &device);
}

inline bool tracing(gpgpu_sim *gpu) {
    static const bool started = start(gpu);
    return started;
}

inline void block_starts(gpgpu_sim *gpu, unsigned sm, kernel_info_t &kernel, unsigned block,
                         unsigned start_thread, unsigned end_thread) {
    if (!tracing(gpu))
        return;
    const dim3 grid = kernel.get_grid_dim(), threads = kernel.get_cta_dim();
    ws_launch launch = {0, 0, 0, {grid.x, grid.y, grid.z}, {threads.x, threads.y, threads.z}};
    launch.registers = ptx_sim_kernel_info(kernel.entry())->regs;
    launch.smem_bytes = ptx_sim_kernel_info(kernel.entry())->smem;
    ws_sim_launch_begin(kernel.get_uid(), kernel.name().c_str(), &launch);
    for (unsigned thread = start_thread; thread < end_thread; thread += WS_LANES) {
        const ws_warp warp = {block, (thread - start_thread) / WS_LANES, sm};
        ws_sim_place_warp(kernel.get_uid(), &warp, thread / WS_LANES);
    }
}

inline void kernel_ends(gpgpu_sim *gpu, const kernel_info_t &kernel) {
    if (tracing(gpu))
        ws_sim_launch_end(kernel.get_uid());
}

inline void copy_to_device(gpgpu_sim *gpu, uint64_t address, uint64_t bytes) {
    const ws_event copy = {WS_COPY_TO_DEVICE, 0, address, bytes};
    if (tracing(gpu))
        ws_sim_event(&copy);
}

// Executing an instruction overwrites its local offsets with the simulator's own layout.
inline uint64_t &local_offset(unsigned thread) {
    static uint64_t by_lane[WS_LANES];
    return by_lane[thread % WS_LANES];
}

inline uint32_t hints_of(const warp_inst_t &inst) {
    switch (inst.cache_op) {
    case CACHE_GLOBAL:
        return WS_HINT_BYPASS_L1;
    case CACHE_L1:
        return WS_HINT_READ_ONLY;
    case CACHE_STREAMING:
        return WS_HINT_EVICT_FIRST;
    case CACHE_LAST_USE:
        return WS_HINT_LAST_USE;
    default:
        return 0;
    }
}

// False for what is no record: arithmetic, and constant, parameter and texture accesses.
inline bool describe(const warp_inst_t &inst, ws_site &site) {
    site.pc = inst.pc;
    if (inst.op == BARRIER_OP) {
        site.kind = WS_BARRIER;
        site.hints = inst.bar_type == ARRIVE ? WS_HINT_NO_WAIT : 0;
        return true;
    }
    const bool smem = inst.space.get_type() == shared_space;
    site.kind = inst.isatomic() ? WS_ATOMIC : inst.is_load() ? WS_LOAD : WS_STORE;
    site.space = smem ? WS_SMEM : inst.space.is_local() ? WS_LOCAL : WS_GLOBAL;
    site.width = inst.data_size;
    site.hints = hints_of(inst);
    return (inst.is_load() || inst.is_store()) &&
           (smem || inst.space.is_local() || inst.space.is_global());
}

inline uint64_t address_of(const warp_inst_t &inst, ws_space space, unsigned lane) {
    if (space == WS_GLOBAL)
        return inst.get_addr(lane);
    return (space == WS_LOCAL ? local_offset(lane) : inst.get_addr(lane)) & window_offset_mask;
}

inline void issued(gpgpu_sim *gpu, unsigned sm, const warp_inst_t &inst) {
    if (!tracing(gpu))
        return;
    ws_site site = {};
    if (!describe(inst, site))
        return ws_sim_other(sm, inst.warp_id());
    ws_record record = {};
    record.mask = inst.get_active_mask().to_ulong();
    record.time = gpu->gpu_tot_sim_cycle + gpu->gpu_sim_cycle;
    for (unsigned lane = 0; lane < WS_LANES && site.kind != WS_BARRIER; lane++)
        if (inst.active(lane))
            record.address[lane] = address_of(inst, site.space, lane);
    ws_sim_access(sm, inst.warp_id(), &site, &record);
}

} // namespace warpsight
#endif
