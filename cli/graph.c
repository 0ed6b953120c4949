#include "analyzer/graph/graph.h"
#include "cli/command.h"
#include "cli/study.h"

enum { OPTION_BY = 0x100, OPTION_STORES, OPTION_BETWEEN, OPTION_MAX_SHARERS };

static const struct argp_option option_list[] = {
    {"by", OPTION_BY, "UNIT", 0, "Weigh edges by line (default), sector or 4-byte word", 0},
    {"stores", OPTION_STORES, NULL, 0, "Count stores and atomics as uses, as well as loads", 0},
    {"between", OPTION_BETWEEN, NULL, 0,
     "One graph between the blocks of the two launches selected, as by --launch 1,3", 0},
    {"max-sharers", OPTION_MAX_SHARERS, "N", 0,
     "Leave out data that more than N blocks use (default: only what a huge graph must)", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    graph_request *request = state->input;
    switch (key) {
    case OPTION_BY:
        request->unit = (graph_unit)option_position(state, "--by", argument, "unit",
                                                    graph_unit_names, GRAPH_UNITS);
        return 0;
    case OPTION_STORES:
        request->with_stores = true;
        return 0;
    case OPTION_BETWEEN:
        request->between = true;
        return 0;
    case OPTION_MAX_SHARERS:
        request->max_sharers =
            (uint32_t)option_count(state, "--max-sharers", argument, 2, UINT32_MAX);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp graph_argp = {.options = option_list, .parser = parse_option};

static bool check_request(const study *s, const graph_request *request, ws_error *error) {
    size_t launches = 0;
    for (size_t i = 0; i < s->trace->launches.count; i++)
        launches += s->selected[i];
    if (s->model.policies.count || s->model.l2_policies.count)
        return FAIL(error, "a graph does not depend on --policy or --l2-policy");
    if (request->between)
        return launches == 2 ||
               FAIL(error, "--between needs two launches, not %zu: choose them as in --launch 1,3",
                    launches);
    return request->write != graph_write_metis || launches == 1 ||
           FAIL(error, "a METIS file holds one graph, not %zu: choose one with --launch", launches);
}

// Only what will be printed or saved is worked out.
static void fit_to_output(graph_request *request, const output_options *o) {
    static graph_writer *const writers[] = {graph_write_dot, graph_write_metis};
    if (o->format >= FORMAT_OWN)
        request->write = writers[o->format - FORMAT_OWN];
    bool prints_edges =
        !request->write &&
        (o->table ? strncasecmp(o->table, "edges", strlen("edges")) == 0 : o->format == FORMAT_CSV);
    request->all_edges = o->save_path || prints_edges || (o->format == FORMAT_JSON && !o->table);
    request->edges_alone = !o->save_path && (prints_edges || request->write == graph_write_metis);
}

static int run(int argc, char **argv, ws_error *error) {
    study s = {.output.own_formats = {"dot", "metis"}};
    graph_request request = {.out = stdout};
    parse_arguments(argc, argv,
                    "Finds which blocks load the same data. The text is a summary; --format csv, "
                    "json, dot (for Graphviz) and metis give every edge.\v"
                    "Example:\n  warpsight graph run.wst --launch 2 --format dot | sfdp -Tsvg",
                    (option_group[]){{&graph_argp, &request}, {&study_argp, &s}, {0}});
    fit_to_output(&request, &s.output);
    bool ok = study_open(&s, "graph", error) && check_request(&s, &request, error) &&
              graph_analyze(&s.setup, &request, s.results, error);
    return study_finish(&s, ok, error);
}

static const command graph_command = {"graph", "Which blocks use the same data", 23, run};
REGISTER(commands, graph_command);
