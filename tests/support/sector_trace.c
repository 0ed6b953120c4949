#include "tests/support/sector_trace.h"

#include "tests/support/seeded.h"

enum { LAUNCHES = 2, BLOCKS = 5, WARPS = 2, LANES = 8 };

trace *sector_trace(uint64_t *seed, const ws_site *sites, size_t site_count, uint32_t records,
                    uint32_t lines) {
    built_trace b = build_trace();
    build_kernel(&b, "k", sites, site_count);
    for (int launch = 0; launch < LAUNCHES; launch++) {
        build_launch(&b, &(ws_launch){.grid = {BLOCKS, 1, 1}, .block = {WARPS * WS_LANES, 1, 1}});
        for (uint32_t i = 0; i < records; i++) {
            ws_record r = {.site = seeded_below(seed, site_count)};
            r.mask = 1 + seeded_below(seed, (1 << LANES) - 1);
            for (int lane = 0; lane < LANES; lane++)
                r.address[lane] =
                    seeded_below(seed, 1 + seeded_below(seed, SECTORS_PER_LINE * lines)) *
                    SECTOR_BYTES;
            ws_warp warp = {seeded_below(seed, BLOCKS), .sm = WS_UNKNOWN_SM};
            warp.warp = seeded_below(seed, WARPS);
            ws_stream_write(b.stream, &warp, &r);
        }
    }
    return build_finish(&b);
}
