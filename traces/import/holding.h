// Records that wait for the end of the file, in formats where a launch's grid, kernel or place in
// the order is not known before. Beyond 8 MiB they wait in a temporary file, compressed.
#pragma once

#include "traces/import/importer.h"

typedef struct {
    uint32_t block[3]; // x, y, z
    uint32_t warp, sm;
    uint32_t line_number; // set by holding_add, for messages
} held_place;

typedef struct {
    uint64_t offset, bytes, words; // compressed, and not
} held_stretch;

typedef struct {
    uint64_t key; // launches run in ascending order of this
    // The reader fills these in. A grid or block of 0 is made just large enough for the records.
    ws_launch info;
    char *kernel;
    uint64_t line_number; // for messages
    // Kept by holding_add.
    uint64_t records;
    uint32_t extent[3], warps, lanes;
    VECTOR(uint64_t) words;
    VECTOR(held_stretch) spooled;
} held_launch;

typedef struct {
    importer *im;
    source *in;
    bool warps_are_labels; // hardware slots, to be replaced by their ranks within each block
    VECTOR(held_launch *) launches;
    struct holding_store *store;
} holding;

holding holding_begin(importer *im, source *in);
// The launch with this key, which is made if it is new. NULL once there are too many.
held_launch *holding_launch(holding *h, uint64_t key);
// `full->site` is a shape of the importer's. The warp is below 64.
bool holding_add(holding *h, held_launch *launch, held_place place, const ws_record *full);
// Writes every launch, unless the source has failed, and frees everything.
bool holding_end(holding *h);
