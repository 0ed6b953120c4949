// Tracing from inside a simulator, which knows its warps by the slots that they occupy on an SM.
//
// The trace goes to the file named by the environment variable WARPSIGHT_OUTPUT and is finished
// when the process exits. Call everything from one thread, and only after ws_sim_start says so.
#ifndef WARPSIGHT_SIMULATOR_H
#define WARPSIGHT_SIMULATOR_H

#include "warpsight.h"

#ifdef __cplusplus
extern "C" {
#endif

// Call once. False if WARPSIGHT_OUTPUT is not set. If that file cannot be created, the process
// ends with status 2 now, and not after hours. Later failures are printed, and the run goes on.
WS_API bool ws_sim_start(const char *simulator, const ws_device *device);

WS_API void ws_sim_event(const ws_event *event);

// `id` is the simulator's own number for a launch. A launch that has begun is not begun again.
// `kernel` stands in for launch->kernel.
WS_API void ws_sim_launch_begin(uint64_t id, const char *kernel, const ws_launch *launch);
WS_API void ws_sim_launch_end(uint64_t id);

// A warp of a running launch moves into a slot of SM warp->sm.
WS_API void ws_sim_place_warp(uint64_t id, const ws_warp *warp, uint32_t slot);

// The warp in a slot issues a memory instruction or barrier. The record's site and gap are
// filled in here.
WS_API void ws_sim_access(uint32_t sm, uint32_t slot, const ws_site *site, ws_record *record);
// It issues any other instruction.
WS_API void ws_sim_other(uint32_t sm, uint32_t slot);

#ifdef __cplusplus
}
#endif
#endif
