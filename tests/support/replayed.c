#include "tests/support/replayed.h"

#include "analyzer/counts/bound.h"
#include "policies/policy.h"
#include "policies/schedule.h"

#include <omp.h>

gpu flat_gpu(const char *settings, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, settings);
    vsnprintf(text, sizeof text, settings, arguments);
    va_end(arguments);
    gpu g;
    ws_error error;
    assert_ok(gpu_load(&g, "flat", &error), error);
    for (char *rest = text; rest && *rest;) {
        char *value = strsep(&rest, " "), *key = strsep(&value, "=");
        assert_ok(gpu_set(&g, key, value, &error), error);
    }
    assert_ok(gpu_settle(&g, &error), error);
    return g;
}

typedef struct {
    replay_options options;
    counters total;
} relay;

static void relay_launch(void *context, const launch_start *start) {
    const replay_options *options = &((relay *)context)->options;
    if (options->on_launch)
        options->on_launch(options->context, start);
}

static void relay_request(void *context, const request *q, const l1_outcome *outcomes) {
    const replay_options *options = &((relay *)context)->options;
    options->on_request(options->context, q, outcomes);
}

static bool add_launch(void *context, const launch_outcome *outcome, ws_error *error) {
    (void)error;
    counters_add(&((relay *)context)->total, outcome->pairs[0].rows);
    return true;
}

counters replay_total(const trace *t, const gpu *g, replay_options o) {
    omp_set_num_threads(1);
    ws_error error;
    choice l1, l2, scheduler;
    assert_ok(policy_parse(o.l1_policy ? o.l1_policy : "lru", &l1, &error), error);
    assert_ok(policy_parse(o.l2_policy ? o.l2_policy : "lru", &l2, &error), error);
    assert_ok(
        choice_parse(schedule_list(), o.schedule ? o.schedule : "round-robin", &scheduler, &error),
        error);
    bool *selected = memset(NEW(bool, t->launches.count), true, t->launches.count);
    relay r = {.options = o};
    replay_setup setup = {t, g, &scheduler, selected, o.cold, o.keep_l1, UINT64_MAX};
    replay_job job = {
        .pairs = &(policy_pair){.l1 = &l1, .l2 = &l2},
        .pair_count = 1,
        .observer = {.on_launch = relay_launch, .on_request = o.on_request ? relay_request : NULL},
        .on_outcome = add_launch,
        .context = &r};
    assert_ok((o.on_launch || o.on_request ? replay : replay_with_bounds)(&setup, &job, &error),
              error);
    free(selected);
    choice_free(&l1);
    choice_free(&l2);
    choice_free(&scheduler);
    return r.total;
}
