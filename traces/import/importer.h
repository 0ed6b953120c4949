// What readers share on the way to the writer: one number for each kernel and each site, notes that
// are said once, and a launch that is open.
#pragma once

#include "traces/import/volume.h"
#include "traces/input.h"

// Larger values in a header are garbage, which some tracers write.
enum { MAX_REGISTERS = 255, MAX_SMEM_BYTES = 1 << 20 };

typedef struct {
    ws_writer *writer;
    const input_settings *settings;
    const volume *files;
    ws_error *error;
    uint64_t launches;
    struct importer_tables *tables;
} importer;

void importer_start(importer *im);
// Writes the notes that were counted, and frees the tables.
void importer_finish(importer *im);

// Kernels of one name, and sites that are alike in every way, get the same number.
uint32_t importer_kernel(importer *im, const char *name);
uint32_t importer_site(importer *im, uint32_t kernel, const ws_site *site);
// The same in two steps, for a reader that learns the kernel late. A shape is a site of no kernel.
uint32_t importer_shape(importer *im, const ws_site *site);
uint32_t importer_site_of_shape(importer *im, uint32_t kernel, uint32_t shape);
// Fails once there are too many shapes, and so bounds the memory that they take.
bool importer_check_sites(const importer *im, source *in);

// `kernel` may be WS_WHOLE_TRACE.
void importer_note(importer *im, uint32_t kernel, const char *format, ...) PRINTF_LIKE(3);
// Adds to a count that ends as the note "<what>: <count>."
void importer_count(importer *im, const char *what, uint64_t count);
// The same for an instruction that has addresses and whose meaning we do not know.
void importer_count_unknown(importer *im, const char *opcode);

typedef struct {
    ws_launch info;
    ws_open_launch *open;
    ws_stream *stream;
} import_launch;

// Checks `launch->info`, and reports a failure at the place that `in` has reached.
bool import_launch_begin(importer *im, import_launch *launch, source *in);
// Keeps the launch if `ok`, and discards it otherwise. Does nothing to one that was not begun.
bool import_launch_end(importer *im, import_launch *launch, bool ok);
// The linear number of a block, if it is within the grid.
bool import_launch_block(const import_launch *launch, const uint64_t xyz[3], uint64_t *block,
                         source *in);
