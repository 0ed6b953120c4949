#include "cli/command.h"
#include "cli/sweep/jobs.h"
#include "cli/sweep/parts.h"

// Each cause is printed once for each trace in a row, however many of its jobs it stopped.
static bool report_failures(const sweep_plan *plan, const results *r, ws_error *error) {
    const table *failures = results_table(r, "failures");
    if (!failures)
        return true;
    for (size_t row = 0; row < table_rows(failures); row++) {
        const char *path = table_text(failures, row, "trace");
        const char *cause = table_text(failures, row, "cause");
        if (row && path == table_text(failures, row - 1, "trace") &&
            cause == table_text(failures, row - 1, "cause"))
            continue;
        bool names_path = strncmp(cause, path, strlen(path)) == 0;
        text_print(stderr, "warpsight: %s%s%s\n", names_path ? "" : path, names_path ? "" : ": ",
                   cause);
    }
    return FAIL(error, "%zu of %zu replays failed%s", table_rows(failures), plan->jobs,
                plan->output.save_path ? "; the same command will redo only those" : "");
}

static bool emit(const sweep_plan *plan, const char *parts, const job_outcome *outcomes,
                 ws_error *error) {
    results *r = sweep_gather(plan, outcomes);
    // If nothing worked, an earlier file of results is worth more than an empty one.
    const table *failures = results_table(r, "failures");
    bool all_failed = failures && table_rows(failures) == plan->jobs;
    bool ok =
        (all_failed || output_emit(&plan->output, r, error)) && report_failures(plan, r, error);
    if (parts && ok)
        parts_remove(parts);
    else if (parts)
        remove(parts); // only if it is empty
    results_free(r);
    return ok;
}

static bool sweep(const sweep_plan *plan, ws_error *error) {
    const char *output = plan->output.save_path;
    cluster place;
    if (!cluster_join(&place, error))
        return false;
    if (!output && place.ranks > 1)
        return FAIL(error, "under mpirun, give -o with a path that all ranks can reach");
    char *parts = output ? parts_open(output, error) : NULL;
    if (output && !parts)
        return false;
    job_outcome *outcomes = NEW(job_outcome, plan->jobs);
    sweep_run(plan, place, parts, outcomes);
    bool ok = place.rank != 0 || emit(plan, parts, outcomes, error);
    for (size_t i = 0; i < plan->jobs; i++) {
        results_free(outcomes[i].found);
        free(outcomes[i].failure);
    }
    free(outcomes);
    free(parts);
    return ok;
}

static int run(int argc, char **argv, ws_error *error) {
    sweep_plan plan;
    bool ok = sweep_plan_parse(argc, argv, &plan, error) && sweep(&plan, error);
    sweep_plan_free(&plan);
    return ok ? STATUS_OK : STATUS_FAILED;
}

static const command sweep_command = {"sweep", "Many traces and settings, into one table", 30, run};
REGISTER(commands, sweep_command);
