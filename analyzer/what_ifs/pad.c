#include "analyzer/what_ifs/tiles.h"
#include "analyzer/what_ifs/what_if.h"

static bool is_allowed(const rewrite *job, const tile *t) {
    bool allowed = false;
    for (size_t i = 0; i < t->sites.count; i++)
        allowed |= job->allowed[t->sites.items[i]->number];
    return allowed;
}

// The plan is each site's tile.
static void *plan(rewrite *job) {
    tile_list tiles = tiles_find(job->profile);
    tile *by_site = NULL;
    for (const tile *t = tiles.items; t < tiles.items + tiles.count; t++) {
        if (!t->padding || !is_allowed(job, t))
            continue;
        by_site = by_site ? by_site : NEW(tile, job->profile->site_count);
        for (size_t i = 0; i < t->sites.count; i++) {
            uint32_t site = t->sites.items[i]->number;
            by_site[site] = (tile){.begin = t->begin, .pitch = t->pitch, .padding = t->padding};
            job->moved[site] = true;
        }
        if (job->info.smem_bytes) // 0 is unknown
            job->info.smem_bytes += (uint32_t)(divide_up(t->end - t->begin, t->pitch) * t->padding);
        rewrite_tell(job, "rows of %s grow by %s", number_bytes(t->pitch).text,
                     number_bytes(t->padding).text);
    }
    tiles_free(&tiles);
    return by_site;
}

static void move(const rewrite *job, const void *tiles, const record *original, ws_record *r) {
    (void)job, (void)original;
    pad_lanes(&((const tile *)tiles)[r->site], r);
}

static const what_if pad = {
    .description = {.name = "pad",
                    .summary = "Pads the rows of shared-memory arrays that have bank conflicts"},
    .assumptions = "instructions whose addresses overlap use one array, and the stride between "
                   "conflicting lanes is its row. The padding counts towards occupancy.",
    .plan = plan,
    .move = move,
};
REGISTER(what_ifs, pad);
