#include "tests/support/localized.h"

#include "policies/policy.h"
#include "policies/schedule.h"
#include "tests/support/seeded.h"

#include <omp.h>

enum { BLOCKS = 7, WARPS = 3 };

trace *seeded_trace(uint64_t seed, size_t records, bool with_writes) {
    static const ws_site sites[SEEDED_SITES] = {
        {0x00, WS_LOAD, WS_GLOBAL, .width = 4},
        {0x10, WS_LOAD, WS_GLOBAL, .width = 4},
        {0x20, WS_LOAD, WS_GLOBAL, .width = 16},
        {0x30, WS_LOAD, WS_GLOBAL, 4, .hints = WS_HINT_BYPASS_L1},
        {0x40, WS_STORE, WS_GLOBAL, .width = 4},
        {0x50, WS_ATOMIC, WS_GLOBAL, .width = 4},
        {0x60, WS_LOAD, WS_LOCAL, .width = 4},
    };
    static const uint32_t masks[] = {1, 0xf, 0xf0, 0xff, 0x0f0f, UINT32_MAX};
    static const int64_t strides[] = {0, 4, 4, 4, 8, 48};
    built_trace b = build_trace();
    uint32_t kernel = build_kernel(&b, "seeded", sites, SEEDED_SITES);
    ws_write_event(b.writer, &(ws_event){WS_COPY_TO_DEVICE, .address = 256, .bytes = 512});
    for (size_t launch = 0; launch < SEEDED_LAUNCHES; launch++) {
        build_launch(&b, &(ws_launch){kernel, .grid = {BLOCKS, 1, 1}, .block = {32 * WARPS, 1, 1}});
        for (size_t i = 0; i < records; i++) {
            uint32_t site = seeded_below(&seed, 12);
            site = site < SEEDED_SITES ? site : (site % 2 ? A_STORE : site % 3);
            site = !with_writes && (site == A_STORE || site == AN_ATOMIC) ? FIRST_LOAD : site;
            // Low lines are far likelier, so that there is reuse at every distance.
            uint64_t base = 16 * (uint64_t)seeded_below(&seed, 7U << seeded_below(&seed, 10));
            uint64_t block = seeded_below(&seed, BLOCKS);
            uint32_t warp = seeded_below(&seed, WARPS);
            uint32_t mask = masks[seeded_below(&seed, COUNT_OF(masks))];
            int64_t stride = strides[seeded_below(&seed, COUNT_OF(strides))];
            bool local = site == LOCAL_LOAD_SITE;
            build_strided(&b, block, warp, site, mask, local ? base % 32 : base,
                          local ? 0 : stride);
        }
    }
    return build_finish(&b);
}

results *locality_of(const trace *t, const gpu *g, replay_options options) {
    omp_set_num_threads(2);
    ws_error error;
    choice policy, in_turn;
    assert_ok(policy_parse(options.l1_policy ? options.l1_policy : "lru", &policy, &error), error);
    assert_ok(choice_parse(schedule_list(), "round-robin", &in_turn, &error), error);
    bool all[SEEDED_LAUNCHES] = {true, true, true};
    results *r = results_new("locality");
    assert_ok(
        locality(&(replay_setup){t, g, &in_turn, all, options.cold, options.keep_l1, UINT64_MAX},
                 &(policy_pair){.l1 = &policy}, (locality_options){.pcs = "0x0+0x20"}, r, &error),
        error);
    choice_free(&policy);
    choice_free(&in_turn);
    return r;
}
