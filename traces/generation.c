#include "traces/generation.h"

#include <assert.h>

static const uint64_t DEVICE_MEMORY = 0x7f0000000000;
enum { ALLOCATION_ALIGNMENT = 512, PC_STEP = 0x10 };
// A smaller launch is over before a second thread would wake.
enum { PARALLEL_ITEMS = 1 << 15 };
// Threads take runs of blocks: long ones compress best, and many even out the load.
enum { FEWEST_RUNS = 64, LONGEST_RUN = 4096 };

uint64_t generate_output(generation *g, const char *name, uint64_t elements) {
    ws_event allocation = {.kind = WS_ALLOCATE,
                           .address = DEVICE_MEMORY + g->allocated_bytes,
                           .bytes = elements * ELEMENT_BYTES,
                           .name = name};
    ws_write_event(g->writer, &allocation);
    g->allocated_bytes += (allocation.bytes / ALLOCATION_ALIGNMENT + 1) * ALLOCATION_ALIGNMENT;
    return allocation.address;
}

uint64_t generate_input(generation *g, const char *name, uint64_t elements) {
    ws_event copy = {.kind = WS_COPY_TO_DEVICE,
                     .address = generate_output(g, name, elements),
                     .bytes = elements * ELEMENT_BYTES};
    ws_write_event(g->writer, &copy);
    return copy.address;
}

static void describe_kernel(generation *g, const generated_kernel *kernel) {
    char *file = text_format("%s.cu", g->generator->description.name);
    uint32_t number = ws_write_kernel(g->writer, kernel->name);
    if (number == 0)
        ws_write_source(g->writer, file, g->generator->source);
    for (size_t i = 0; kernel->sites[i].line; i++)
        ws_write_site(g->writer, number,
                      &(ws_site){.pc = (i + 1) * PC_STEP,
                                 .kind = kernel->sites[i].kind,
                                 .width = ELEMENT_BYTES,
                                 .file = file,
                                 .line = kernel->sites[i].line,
                                 .opcode = kernel->sites[i].kind == WS_LOAD ? "LDG.E" : "STG.E"});
    g->kernels[number] = kernel;
    free(file);
}

static uint32_t kernel_number(generation *g, const generated_kernel *kernel) {
    for (uint32_t number = 0;; number++) {
        assert(number < GENERATOR_MAX_KERNELS);
        if (!g->kernels[number])
            describe_kernel(g, kernel);
        if (g->kernels[number] == kernel)
            return number;
    }
}

static void run_block(const ws_launch *launch, const generated_kernel *kernel, uint64_t items,
                      const void *problem, warp_step step) {
    uint64_t threads = launch->block[0];
    for (uint64_t start = step.warp.block * threads; start < items;
         start += launch->grid[0] * threads)
        for (step.first = start; step.first < MIN(start + threads, items); step.first += WS_LANES) {
            step.warp.warp = (uint32_t)((step.first - start) / WS_LANES);
            step.mask = first_lanes(items - step.first);
            kernel->step(&step, problem);
        }
}

bool generate_launch(generation *g, const generated_kernel *kernel, uint64_t items,
                     const void *problem, ws_error *error) {
    uint64_t needed = (items + g->block_threads - 1) / g->block_threads;
    uint64_t blocks = MIN(needed, g->blocks ? g->blocks : INT32_MAX);
    ws_launch launch = {.kernel = kernel_number(g, kernel),
                        .grid = {(uint32_t)blocks, 1, 1},
                        .block = {(uint32_t)g->block_threads, 1, 1}};
    ws_open_launch *open = ws_launch_begin(g->writer, &launch);
    uint64_t seed = random_at(g->seed, g->launches++);
#pragma omp parallel if (items >= PARALLEL_ITEMS)
    {
        warp_step step = {.stream = ws_stream_open(open), .warp.sm = WS_UNKNOWN_SM, .seed = seed};
#pragma omp for schedule(dynamic, MIN(blocks / FEWEST_RUNS + 1, LONGEST_RUN)) nowait
        for (uint64_t block = 0; block < blocks; block++) {
            step.warp.block = block;
            run_block(&launch, kernel, items, problem, step);
        }
        ws_stream_close(step.stream);
    }
    return ws_launch_end(open, error);
}

bool generate_iterations(generation *g, const generated_kernel *kernel, uint64_t items,
                         const void *problem, ws_error *error) {
    for (uint64_t i = 0; i < g->iterations; i++)
        if (!generate_launch(g, kernel, items, problem, error))
            return false;
    return true;
}

void emit_strided(const warp_step *step, uint32_t site, uint32_t mask, uint64_t array,
                  uint64_t first, uint64_t stride) {
    record packed = {.base = array + first * ELEMENT_BYTES,
                     .mask = mask,
                     .lane_stride = (int32_t)(stride * ELEMENT_BYTES),
                     .row_shift = ONE_ROW,
                     .words = RECORD_WORDS,
                     .site = site};
    if (mask)
        stream_write_packed(step->stream, &step->warp, &packed);
}

void emit_indexed(const warp_step *step, uint32_t site, uint32_t mask, uint64_t array,
                  const uint64_t elements[WS_LANES]) {
    ws_record full = {.site = site, .mask = mask};
    FOR_EACH_BIT (lane, mask)
        full.address[lane] = array + elements[lane] * ELEMENT_BYTES;
    ws_stream_write(step->stream, &step->warp, &full);
}
