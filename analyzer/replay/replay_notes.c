#include "analyzer/replay/replay.h"
#include "analyzer/trace_notes.h"
#include "base/demangle.h"

static void note_misfits(const replay_setup *setup, results *r) {
    const trace *t = setup->trace;
    for (size_t launch = 0; launch < t->launches.count; launch++) {
        if (!setup->selected[launch] ||
            occupancy_of(setup->gpu, &t->launches.items[launch].info).fits)
            continue;
        char *name = short_name(trace_kernel_of(t, launch)->name, NOTED_NAME_WIDTH);
        results_note(r,
                     "%s: a block would not fit an SM of this GPU. Each SM is given one at a time.",
                     name);
        free(name);
    }
}

void replay_describe(const replay_setup *setup, results *r) {
    const gpu *g = setup->gpu;
    gpu_describe(g, r);
    results_set(r, "schedule", "%s", setup->schedule->text);
    results_set(r, "cold", "%s", setup->cold ? "yes" : "no");
    results_set(r, "keep_l1", "%s", setup->keep_l1 ? "yes" : "no");
    const char *l1 =
        setup->keep_l1 ? "L1 is kept between launches" : "L1 is emptied before each launch";
    if (setup->cold)
        results_note(r, "Cold start: all caches are emptied before each launch.");
    else
        results_note(r, "Warm start: %s%s.", l1,
                     g->l2.cache.size ? ", and L2 keeps earlier launches and host copies" : "");
    if (replay_starts_with_foreign_lines(setup))
        results_note(r, "Part of an LRU L2 starts out taken, as with Nsight Compute, so less of "
                        "a host copy survives: see l2.foreign_share.");
    trace_describe(setup->trace, setup->selected, r);
    note_misfits(setup, r);
}
