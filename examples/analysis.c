// A whole analysis with its command: how many records of each launch have every lane active.
// Copy it into cli/, run make, and then `warpsight full-warps traces/samples/captured.wst`.
#include "cli/command.h"
#include "cli/study.h"
#include "traces/launch_reader.h"

#include <stdatomic.h>

static const column columns[] = {
    {"launch", NULL, "", "The launch, from 1", COLUMN_COUNT, COLUMN_ID},
    {"full", NULL, "records", "Records with all 32 lanes active", COLUMN_COUNT, 0},
    {"partial", NULL, "records", "Records with idle lanes", COLUMN_COUNT, 0},
};

// Threads call this at the same time.
static void count_full(void *context, int thread, const record_run *run) {
    (void)thread;
    uint64_t full = 0;
    FOR_EACH_RECORD (r, run)
        full += lane_count(r->mask) == WS_LANES;
    atomic_fetch_add((_Atomic uint64_t *)context, full);
}

static bool full_warps(const replay_setup *setup, results *r, ws_error *error) {
    table *out = results_add_table(r, "full_warps", "Records by their active lanes");
    table_add_columns(out, columns, COUNT_OF(columns));
    for (size_t launch = 0; launch < setup->trace->launches.count; launch++) {
        if (!setup->selected[launch])
            continue;
        _Atomic uint64_t full = 0;
        if (!launch_scan(setup->trace, launch, count_full, (void *)&full, error))
            return false;
        table_put_count(out, launch + 1);
        table_put_count(out, full);
        table_put_count(out, setup->trace->launches.items[launch].records - full);
    }
    return true;
}

static int run(int argc, char **argv, ws_error *error) {
    study s = {0};
    parse_arguments(argc, argv, "Counts the records that have every lane active.",
                    (option_group[]){{&study_argp, &s}, {0}});
    bool ok = study_open(&s, "full-warps", error) && full_warps(&s.setup, s.results, error);
    return study_finish(&s, ok, error);
}

static const command full_warps_command = {"full-warps", "Records with every lane active", 25, run};
REGISTER(commands, full_warps_command);
