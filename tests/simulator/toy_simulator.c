// Drives the simulator hook as a simulator would: slots are reused, two launches overlap, and the
// process exits while the second still runs.
#include <warpsight_simulator.h>

enum { SLOT = 5, FIRST = 70, SECOND = 71 };

static void load_line(uint32_t sm, uint64_t line, uint32_t mask, uint64_t cycle) {
    ws_site site = {.pc = 0x40, .kind = WS_LOAD, .space = WS_GLOBAL, .width = 4};
    ws_record record = {.mask = mask, .time = cycle};
    for (uint64_t lane = 0; lane < WS_LANES; lane++)
        record.address[lane] = line * 128 + lane * 4;
    ws_sim_other(sm, SLOT);
    ws_sim_access(sm, SLOT, &site, &record);
}

static void start_block(uint64_t launch, uint64_t block, uint32_t sm) {
    ws_sim_launch_begin(launch, "toy", &(ws_launch){.grid = {2, 1, 1}, .block = {32, 1, 1}});
    ws_sim_place_warp(launch, &(ws_warp){.block = block, .sm = sm}, SLOT);
}

int main(void) {
    if (!ws_sim_start("toy simulator", &(ws_device){.sms = 4}))
        return 0;
    start_block(FIRST, 0, 3);
    start_block(SECOND, 0, 1);
    load_line(3, 8, UINT32_MAX, 10);
    load_line(1, 9, 0xff, 20);
    start_block(FIRST, 1, 3);
    load_line(3, 7, 0, 5000);
    load_line(3, 8, UINT32_MAX, 5010);
    ws_sim_launch_end(FIRST);
    return 0;
}
