#include "cli/model.h"

#include "analyzer/footprint/memory_budget.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/command.h"
#include "policies/policy.h"
#include "policies/schedule.h"

enum {
    OPTION_GPU = 0x100,
    OPTION_SET,
    OPTION_POLICY,
    OPTION_L2_POLICY,
    OPTION_SCHEDULE,
    OPTION_WARP_ORDER,
    OPTION_MAX_BLOCKS,
    OPTION_COLD,
    OPTION_KEEP_L1,
    OPTION_MAX_MEMORY,
};

static const struct argp_option option_list[] = {
    {"gpu", OPTION_GPU, "NAME-or-FILE", 0,
     "The GPU to model (`list gpus`); by default, the trace's", 0},
    {"set", OPTION_SET, "KEY=VALUE", 0,
     "Change a setting of it, such as l1.size=64K (`list settings`)", 0},
    {"policy", OPTION_POLICY, "NAME[:KEY=VALUE,...]", 0,
     "Replacement in L1 (`list policies`), or a shared object", 0},
    {"l2-policy", OPTION_L2_POLICY, "NAME", 0, "Replacement in L2", 0},
    {"schedule", OPTION_SCHEDULE, "NAME", 0, "The block scheduler (`list schedules`)", 0},
    {"warp-order", OPTION_WARP_ORDER, "ORDER", 0, "round-robin or greedy-then-oldest", 0},
    {"max-blocks", OPTION_MAX_BLOCKS, "N", 0, "At most this many resident blocks per SM", 0},
    {"cold", OPTION_COLD, NULL, 0, "Empty all caches before each launch, as Nsight Compute does",
     0},
    {"keep-l1", OPTION_KEEP_L1, NULL, 0, "Keep L1 between launches, as well as L2", 0},
    {"max-memory", OPTION_MAX_MEMORY, "SIZE", 0,
     "The most to spend on remembering a footprint or the future (default: half of this machine's)",
     0},
    {0},
};

static bool apply_setting(gpu *g, const char *setting, ws_error *error) {
    const char *equals = strchr(setting, '=');
    if (!equals)
        return FAIL(error, "--set %s: expected KEY=VALUE", setting);
    char *key = text_format("%.*s", (int)(equals - setting), setting);
    bool ok = gpu_set(g, key, equals + 1, error) || FAIL_IN(error, "--set");
    free(key);
    return ok;
}

// Each is tried on a blank GPU at once, so that a slip is caught before a long import.
static bool add_settings(model_options *options, const char *prefix, const char *text,
                         ws_error *error) {
    const char *equals = strchr(text, '='), *values = equals ? equals + 1 : text;
    char *start = text_format("%s%.*s", prefix, (int)(values - text), text);
    bool has_own_commas = text_ends_with(start, "policy=") || text_ends_with(start, "carveouts=");
    const char *separators = options->takes_lists && !has_own_commas ? "," : "";
    char *copy = text_copy(values);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        char *setting = text_format("%s%s", start, strsep(&rest, separators));
        VECTOR_PUSH(options->settings, setting);
        ok = apply_setting(&(gpu){0}, setting, error);
    }
    free(copy);
    free(start);
    return ok;
}

static bool add_choice(const model_options *options, choice_list *list, const char *text,
                       ws_error *error) {
    if (list->count && !options->repeats)
        return FAIL(error, "both '%s' and '%s' were given: `warpsight compare` takes several",
                    list->items[0].text, text);
    VECTOR_PUSH(*list, (choice){0});
    choice *c = &list->items[list->count - 1];
    return list == &options->schedules ? choice_parse(schedule_list(), text, c, error)
                                       : policy_parse(text, c, error);
}

static bool finish(model_options *options, ws_error *error) {
    if (options->cold && options->keep_l1)
        return FAIL(error, "--cold empties L1 before each launch, so it cannot go with --keep-l1");
    if (!options->max_memory)
        options->max_memory = default_max_memory();
    return (!options->gpu || gpu_load(&(gpu){0}, options->gpu, error)) &&
           (options->schedules.count ||
            add_choice(options, &options->schedules, "round-robin", error));
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    model_options *options = state->input;
    ws_error error;
    bool ok = true;
    switch (key) {
    case OPTION_GPU:
        if (options->gpu && options->repeats && !options->takes_lists)
            ok = FAIL(&error, "both '%s' and '%s' were given: `warpsight sweep` takes several GPUs",
                      options->gpu, argument);
        VECTOR_PUSH(options->gpus, argument);
        options->gpu = argument;
        break;
    case OPTION_SET:
        ok = add_settings(options, "", argument, &error);
        break;
    case OPTION_WARP_ORDER:
        ok = add_settings(options, "sm.warp_order=", argument, &error);
        break;
    case OPTION_MAX_BLOCKS:
        ok = add_settings(options, "sm.max_blocks=", argument, &error);
        break;
    case OPTION_POLICY:
        ok = add_choice(options, &options->policies, argument, &error);
        break;
    case OPTION_L2_POLICY:
        ok = add_choice(options, &options->l2_policies, argument, &error);
        break;
    case OPTION_SCHEDULE:
        ok = add_choice(options, &options->schedules, argument, &error);
        break;
    case OPTION_COLD:
        options->cold = true;
        break;
    case OPTION_KEEP_L1:
        options->keep_l1 = true;
        break;
    case OPTION_MAX_MEMORY:
        ok = parse_size(argument, &options->max_memory, &error) || FAIL_IN(&error, "--max-memory");
        break;
    case ARGP_KEY_END:
        ok = finish(options, &error);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    if (!ok)
        argp_failure(state, STATUS_FAILED, 0, "%s", error.message);
    return 0;
}

const struct argp model_argp = {.options = option_list, .parser = parse_option};

void model_options_free(model_options *options) {
    choice_list *lists[] = {&options->policies, &options->l2_policies, &options->schedules};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t k = 0; k < lists[i]->count; k++)
            choice_free(&lists[i]->items[k]);
        free(lists[i]->items);
    }
    for (size_t i = 0; i < options->settings.count; i++)
        free(options->settings.items[i]);
    free(options->settings.items);
    free(options->gpus.items);
}

bool model_gpu(const model_options *options, const trace *t, gpu *g, results *notes,
               ws_error *error) {
    gpu_text reason = {0};
    if (options->gpu ? !gpu_load(g, options->gpu, error) : !gpu_for_trace(g, t, &reason, error))
        return false;
    char changes[1024] = "";
    for (size_t i = 0, used = 0; i < options->settings.count; i++, used = strlen(changes)) {
        if (!apply_setting(g, options->settings.items[i], error))
            return false;
        snprintf(changes + used, sizeof changes - used, "%s%s",
                 i ? ", " : " Changed: ", options->settings.items[i]);
    }
    if (!gpu_settle(g, error))
        return FAIL_IN(error, "%s", g->name.text);
    if (notes)
        results_note(notes, "GPU: %s (%s)%s%s.%s%s", g->name.text, g->checked.text,
                     reason.text[0] ? ", chosen " : "", reason.text, changes,
                     changes[0] ? "." : "");
    return true;
}

replay_setup model_setup(const model_options *options, const trace *t, const gpu *g,
                         const bool *selected) {
    return (replay_setup){t,
                          g,
                          options->schedules.items,
                          selected,
                          options->cold,
                          options->keep_l1,
                          options->max_memory};
}

policy_pair model_policies(const model_options *options) {
    return (policy_pair){.l1 = options->policies.items, .l2 = options->l2_policies.items};
}

pair_list model_policy_pairs(const model_options *options) {
    const choice_list *l1 = &options->policies, *l2 = &options->l2_policies;
    pair_list pairs = {0};
    for (size_t k = 0; k < MAX(l2->count, 1); k++)
        for (size_t i = 0; i < MAX(l1->count, 1); i++)
            VECTOR_PUSH(pairs, (policy_pair){.l1 = l1->count ? &l1->items[i] : NULL,
                                             .l2 = l2->count ? &l2->items[k] : NULL});
    return pairs;
}
