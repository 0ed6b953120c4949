// The arrays in shared memory, and the padding that takes most bank conflicts out of each.
#pragma once

#include "analyzer/divergence/profile.h"

typedef struct {
    VECTOR(const site_profile *) sites;
    uint64_t begin, end;
    uint64_t pitch, padding; // so many bytes go after each so many; both 0 if none would help
} tile;

typedef VECTOR(tile) tile_list;

tile_list tiles_find(const launch_profile *p);
void tiles_free(tile_list *tiles);

static inline void pad_lanes(const tile *t, ws_record *r) {
    FOR_EACH_BIT (lane, r->mask)
        r->address[lane] += (r->address[lane] - t->begin) / t->pitch * t->padding;
}
