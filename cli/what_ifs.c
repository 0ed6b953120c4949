#include "cli/what_ifs.h"

#include "analyzer/what_ifs/apply.h"
#include "analyzer/what_ifs/what_if.h"
#include "cli/command.h"

enum { OPTION_WHAT_IF = 0x100 };

static const struct argp_option option_list[] = {
    {"what-if", OPTION_WHAT_IF, "NAME[:KEY=VALUE]", 0,
     "Change the records first, as a change to the source would (`list what-ifs`)", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    if (key != OPTION_WHAT_IF)
        return ARGP_ERR_UNKNOWN;
    choice_list *choices = &((what_if_options *)state->input)->choices;
    VECTOR_PUSH(*choices, (choice){0});
    ws_error error;
    if (!choice_parse(what_if_list(), argument, &choices->items[choices->count - 1], &error))
        argp_failure(state, STATUS_FAILED, 0, "%s", error.message);
    return 0;
}

const struct argp what_if_argp = {.options = option_list, .parser = parse_option};

bool what_ifs_apply(what_if_options *options, const study *s, ws_error *error) {
    if (!options->choices.count)
        return true;
    what_if_request request = {.arrays = array_catalog_open(s->trace, error),
                               .results = s->results};
    if (!request.arrays)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < options->choices.count; i++) {
        request.what_if = &options->choices.items[i];
        VECTOR_PUSH(options->traces, what_if_apply(&s->setup, &request, error));
        ok = options->traces.items[i];
    }
    array_catalog_close(request.arrays);
    return ok;
}

scenario what_if_scenario(const what_if_options *options, const study *s, size_t number) {
    scenario result = {s->setup, NULL};
    if (number) {
        result.setup.trace = options->traces.items[number - 1];
        result.what_if = options->choices.items[number - 1].text;
    }
    return result;
}

void what_ifs_finish(what_if_options *options, const study *s) {
    if (options->traces.count && s->results->tables.count) {
        table **tables = s->results->tables.items, *effects = tables[0];
        size_t others = s->results->tables.count - 1;
        memmove(tables, tables + 1, others * sizeof *tables);
        tables[others] = effects;
    }
    for (size_t i = 0; i < options->traces.count; i++)
        trace_close(options->traces.items[i]);
    for (size_t i = 0; i < options->choices.count; i++)
        choice_free(&options->choices.items[i]);
    free(options->traces.items);
    free(options->choices.items);
}
