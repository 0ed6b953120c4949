#include "cli/command.h"

#include "base/number.h"
#include "base/suggest.h"

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t hand_out_inputs(int key, char *argument, struct argp_state *state) {
    (void)argument;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    const option_group *groups = state->input;
    for (size_t i = 0; groups[i].argp; i++)
        state->child_inputs[i] = groups[i].input;
    return 0;
}

void parse_arguments(int argc, char **argv, const char *help, option_group *groups) {
    enum { MOST_GROUPS = 8 };
    struct argp_child children[MOST_GROUPS + 1] = {0};
    for (size_t i = 0; i < MOST_GROUPS && groups[i].argp; i++)
        children[i].argp = groups[i].argp;
    struct argp argp = {.parser = hand_out_inputs, .doc = help, .children = children};
    argp_parse(&argp, argc, argv, 0, NULL, groups);
}

uint64_t option_count(struct argp_state *state, const char *option, const char *text,
                      uint64_t least, uint64_t most) {
    ws_error error;
    uint64_t count = 0;
    if (!parse_count(text, least, most, &count, &error))
        argp_failure(state, STATUS_FAILED, 0, "%s: %s", option, error.message);
    return count;
}

size_t option_position(struct argp_state *state, const char *option, const char *text,
                       const char *kind, const char *const *names, size_t count) {
    ws_error error;
    size_t position = 0;
    if (!choose_name(kind, text, names, count, &position, &error))
        argp_failure(state, STATUS_FAILED, 0, "%s: %s", option, error.message);
    return position;
}
