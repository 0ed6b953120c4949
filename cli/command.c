#include "cli/command.h"

#include "base/memory.h"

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
