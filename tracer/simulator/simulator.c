#include "tracer/simulator/warpsight_simulator.h"

#include "base/hash.h"

#include <assert.h>
#include <stdio.h>

typedef struct {
    uint64_t id;
    uint32_t kernel;
    ws_open_launch *launch;
    ws_stream *stream;
} running_launch;

typedef struct {
    ws_warp warp;
    ws_stream *stream;
    uint32_t kernel, gap;
} warp_slot;

static struct {
    ws_writer *writer;
    text_map *kernels;          // by name; these two give a number plus 1
    VECTOR(number_map *) sites; // by kernel, then by site_key
    VECTOR(running_launch) running;
    VECTOR(warp_slot) slots[WS_MAX_SMS];
    bool failed;
} simulation;

static void report_failure(const ws_error *error) {
    if (!simulation.failed)
        fprintf(stderr, "warpsight: %s\n", error->message);
    simulation.failed = true;
}

static void end_launch(running_launch *running) {
    ws_error error;
    ws_stream_close(running->stream);
    if (!ws_launch_end(running->launch, &error))
        report_failure(&error);
    *running = simulation.running.items[--simulation.running.count];
}

static void finish_trace(void) {
    while (simulation.running.count) {
        ws_write_note(simulation.writer, simulation.running.items->kernel,
                      "The simulation stopped during this kernel's last launch.");
        end_launch(simulation.running.items);
    }
    ws_error error;
    if (!ws_writer_close(simulation.writer, &error))
        report_failure(&error);
}

bool ws_sim_start(const char *simulator, const ws_device *device) {
    const char *path = getenv("WARPSIGHT_OUTPUT");
    if (!path)
        return false;
    ws_error error;
    simulation.writer = ws_writer_open(path, simulator, 0, &error);
    if (!simulation.writer) {
        report_failure(&error);
        exit(2);
    }
    ws_write_device(simulation.writer, device);
    simulation.kernels = kh_init(texts);
    atexit(finish_trace);
    return true;
}

void ws_sim_event(const ws_event *event) {
    ws_write_event(simulation.writer, event);
}

static uint32_t kernel_number(const char *name) {
    uint64_t *known = text_map_at(simulation.kernels, name);
    if (!*known) {
        *known = ws_write_kernel(simulation.writer, name) + 1;
        VECTOR_PUSH(simulation.sites, kh_init(numbers));
    }
    return (uint32_t)*known - 1;
}

// A generic instruction may reach several spaces, and an asynchronous copy both loads and stores.
static uint64_t site_key(const ws_site *site) {
    return site->pc << 16 | site->width << 4 | site->space << 2 | site->kind;
}

static uint32_t site_number(uint32_t kernel, const ws_site *site) {
    uint64_t *known = numbers_at(simulation.sites.items[kernel], site_key(site));
    if (!*known)
        *known = ws_write_site(simulation.writer, kernel, site) + 1;
    return (uint32_t)*known - 1;
}

static running_launch *find_launch(uint64_t id) {
    for (size_t i = 0; i < simulation.running.count; i++)
        if (simulation.running.items[i].id == id)
            return &simulation.running.items[i];
    return NULL;
}

void ws_sim_launch_begin(uint64_t id, const char *kernel, const ws_launch *launch) {
    if (find_launch(id))
        return;
    ws_launch timed = *launch;
    timed.kernel = kernel_number(kernel);
    timed.flags |= WS_LAUNCH_TIMED;
    ws_open_launch *open = ws_launch_begin(simulation.writer, &timed);
    VECTOR_PUSH(simulation.running, (running_launch){id, timed.kernel, open, ws_stream_open(open)});
}

void ws_sim_launch_end(uint64_t id) {
    running_launch *running = find_launch(id);
    if (running)
        end_launch(running);
}

static warp_slot *slot_at(uint32_t sm, uint32_t slot) {
    assert(sm < WS_MAX_SMS);
    VECTOR_COVER(simulation.slots[sm], (size_t)slot + 1);
    return &simulation.slots[sm].items[slot];
}

void ws_sim_place_warp(uint64_t id, const ws_warp *warp, uint32_t slot) {
    const running_launch *running = find_launch(id);
    assert(running);
    *slot_at(warp->sm, slot) = (warp_slot){*warp, running->stream, running->kernel, 0};
}

void ws_sim_other(uint32_t sm, uint32_t slot) {
    slot_at(sm, slot)->gap++;
}

void ws_sim_access(uint32_t sm, uint32_t slot, const ws_site *site, ws_record *record) {
    if (!record->mask) {
        ws_sim_other(sm, slot);
        return;
    }
    warp_slot *occupant = slot_at(sm, slot);
    assert(occupant->stream);
    record->site = site_number(occupant->kernel, site);
    record->gap = occupant->gap;
    occupant->gap = 0;
    ws_stream_write(occupant->stream, &occupant->warp, record);
}
