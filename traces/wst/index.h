// A launch's index: where its frames lie, and which warps have a run in each.
#pragma once

#include "traces/wst/file.h"
#include "traces/wst/records.h"

enum { INDEX_GROUP_WARPS = 64 };

typedef struct {
    uint32_t group; // warp number / INDEX_GROUP_WARPS
    uint32_t frame;
    uint64_t warps; // a bit for each warp of the group
} index_entry;

typedef struct {
    VECTOR(wst_extent) frames;
    VECTOR(index_entry) entries; // in a file: by group, then by frame, which is program order
} launch_index;

void index_add_frame(launch_index *index, wst_extent frame, const stored_run *runs, size_t count);
void index_encode(launch_index *index, byte_buffer *blob);
// Free the index whether this succeeds or not.
bool index_read(const trace *t, size_t launch, launch_index *index, ws_error *error);
void index_free(launch_index *index);

// Reads and decodes one of the launch's frames. `stored` is valid until this thread reads another.
bool index_read_frame(const trace *t, size_t launch, wst_extent extent, wst_frame *stored,
                      decoded_frame *frame, ws_error *error);
