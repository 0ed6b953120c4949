#include "cli/grouping.h"

#include "analyzer/counts/tally.h"
#include "base/suggest.h"
#include "cli/command.h"

enum { OPTION_BY = 0x7400 };

static const struct argp_option option_list[] = {
    {"by", OPTION_BY, "GROUP", 0,
     "A row for each launch (default), kernel, pc, line, array, sm, block, or interval of time", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    if (key != OPTION_BY)
        return ARGP_ERR_UNKNOWN;
    ws_error error;
    size_t by = 0;
    if (!choose_name("group", argument, grouping_names, GROUPINGS, &by, &error))
        argp_failure(state, STATUS_FAILED, 0, "--by: %s", error.message);
    *(grouping *)state->input = (grouping)by;
    return 0;
}

const struct argp grouping_argp = {.options = option_list, .parser = parse_option};
