#include "cli/grouping.h"

#include "analyzer/counts/tally.h"
#include "cli/command.h"

enum { OPTION_BY = 0x100 };

static const struct argp_option option_list[] = {
    {"by", OPTION_BY, "GROUP", 0,
     "A row for each launch (default), kernel, pc, line, array, sm, block, or interval of time", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    if (key != OPTION_BY)
        return ARGP_ERR_UNKNOWN;
    size_t by = option_position(state, "--by", argument, "group", grouping_names, GROUPINGS);
    *(grouping *)state->input = (grouping)by;
    return 0;
}

const struct argp grouping_argp = {.options = option_list, .parser = parse_option};
