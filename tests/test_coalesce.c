// Coalescing equals marking every byte that every lane touches.
#include "analyzer/lanes/coalesce.h"
#include "tests/support/built_trace.h"
#include "tests/support/seeded.h"

enum { WARP_SLOTS = 6 };

static int ascending(const void *a, const void *b) {
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint32_t plain_coalesce(const ws_record *r, const ws_site *site, uint64_t origin,
                               uint64_t line_bytes, uint64_t sector_bytes, line_access *lines) {
    VECTOR(uint64_t) bytes = {0};
    FOR_EACH_BIT (lane, r->mask) {
        for (uint64_t at = r->address[lane]; at < r->address[lane] + site->width; at++) {
            uint64_t interleaved = (at / 4 * WS_LANES + lane) * 4 + at % 4;
            VECTOR_PUSH(bytes, origin + (site->space == WS_LOCAL ? interleaved : at));
        }
    }
    VECTOR_SORT(bytes, ascending);
    uint32_t count = 0;
    for (size_t i = 0; i < bytes.count; i++) {
        uint64_t line = bytes.items[i] / line_bytes, offset = bytes.items[i] % line_bytes;
        if (!count || lines[count - 1].line != line)
            lines[count++] = (line_access){.line = line};
        lines[count - 1].sectors |= 1U << offset / sector_bytes;
        lines[count - 1].granules |= 1U << offset / MAX(line_bytes / 32, 1);
    }
    free(bytes.items);
    return count;
}

// Few strides and masks, so that shapes recur at other alignments.
static ws_record random_record(uint64_t *seed, uint64_t alignment) {
    static const int64_t strides[] = {0, 1, 2, 4, 8, -4, 28, 128, -300};
    const uint32_t masks[] = {UINT32_MAX, UINT32_MAX, 0xffff0, 1U << 7,
                              (uint32_t)seeded_next(seed) | 1};
    ws_record r = {.mask = masks[seeded_below(seed, COUNT_OF(masks))]};
    uint64_t base = 100000 + seeded_below(seed, 300), pattern = seeded_below(seed, 4);
    uint64_t stride = (uint64_t)strides[seeded_below(seed, COUNT_OF(strides))];
    uint64_t spread = UINT64_C(2) << seeded_below(seed, 20);
    uint64_t apart = seeded_below(seed, 8) ? 1 : UINT64_C(1) << seeded_below(seed, 24);
    for (uint64_t lane = 0; lane < WS_LANES; lane++) {
        const uint64_t offsets[] = {lane * stride, lane * stride,
                                    lane % 8 * stride + lane / 8 * 1000,
                                    seeded_below(seed, spread) * apart};
        r.address[lane] = (base + offsets[pattern]) * alignment;
    }
    return r;
}

static void check_layout(lane_merger *merge, uint64_t line_bytes, uint64_t sector_bytes) {
    static const uint32_t widths[] = {1, 2, 4, 4, 8, 16, 3, 200};
    static line_access expected[WS_LANES * 200];
    coalescer *c = coalescer_new(line_layout_of(line_bytes, sector_bytes));
    c->merge = merge;
    uint64_t seed = line_bytes;
    for (int i = 0; i < 3000; i++) {
        bool local = seeded_below(&seed, 4) == 0;
        ws_site site = {.space = local ? WS_LOCAL : WS_GLOBAL,
                        .width = widths[seeded_below(&seed, local ? 6 : 8)]};
        ws_record full = random_record(&seed, local || i % 2 ? site.width : 1);
        uint64_t words[RECORD_MAX_WORDS];
        record_pack(&full, false, (record *)words);
        uint32_t context = seeded_below(&seed, 3);
        uint64_t origin =
            local ? local_origin(context, seeded_below(&seed, WARP_SLOTS)) : global_origin(context);
        uint32_t count = plain_coalesce(&full, &site, origin, line_bytes, sector_bytes, expected);
        assert_int_equal(coalesce(c, (const record *)words, &site, origin), count);
        assert_memory_equal(c->lines, expected, count * sizeof *expected);
    }
    coalescer_free(c);
}

static void every_layout_and_instruction_set_equals_the_model(void **state) {
    (void)state;
    static const uint64_t layouts[][2] = {{128, 32}, {64, 64}, {256, 32}, {16, 4}, {1, 1}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        check_layout(coalesce_lanes_portable, layouts[i][0], layouts[i][1]);
        check_layout(ISA_BEST(coalesce_lanes), layouts[i][0], layouts[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_and_instruction_set_equals_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
