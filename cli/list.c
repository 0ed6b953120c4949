#include "analyzer/counts/tally_table.h"
#include "analyzer/what_ifs/what_if.h"
#include "cli/command.h"
#include "cli/output.h"
#include "policies/policy.h"
#include "policies/schedule.h"
#include "traces/input.h"

static void put_parameters(table *t, const ws_description *module) {
    char *text = text_copy(module->summary ? module->summary : "");
    for (size_t i = 0; i < parameter_count(module); i++) {
        const ws_parameter *p = &module->parameters[i];
        char *longer =
            text_format("%s%s%s=%s: %s", text, i ? ";\n" : ".\n", p->name, p->initial, p->summary);
        free(text);
        text = longer;
    }
    table_put_text(t, text);
    free(text);
}

static void list_modules(results *r, const char *name, const char *title, module_list list) {
    table *t = results_add_table(r, name, title);
    table_add_column(t, (column){list.kind, NULL, "", "Its name", COLUMN_TEXT, 0});
    table_add_column(t, (column){"summary", NULL, "",
                                 "What it does, and its parameters with their defaults",
                                 COLUMN_TEXT, COLUMN_PROSE});
    for (size_t i = 0; i < list.count; i++) {
        const ws_description *module = list.modules[i];
        table_put_text(t, module->name);
        put_parameters(t, module);
    }
}

static void list_policies(results *r) {
    list_modules(r, "policies", "Policies", policy_list());
}

static void list_schedules(results *r) {
    list_modules(r, "schedules", "Schedules", schedule_list());
}

static void list_what_ifs(results *r) {
    list_modules(r, "what-ifs", "What-ifs", what_if_list());
}

static void list_settings(results *r) {
    gpu g;
    ws_error error;
    if (gpu_load(&g, "h100", &error))
        gpu_list_keys(&g, r);
}

static void list_formats(results *r) {
    table *t = results_add_table(r, "formats", "Input formats, besides .wst");
    table_add_column(t, (column){"format", NULL, "", "For --input-format", COLUMN_TEXT, 0});
    table_add_column(t, (column){"summary", NULL, "", "What it is", COLUMN_TEXT, COLUMN_PROSE});
    for (size_t i = 0; i < input_format_count(); i++) {
        table_put_text(t, input_format_name(i));
        table_put_text(t, input_format_summary(i));
    }
}

static void list_columns(results *r) {
    table *t = results_add_table(r, "columns", "Columns of analyze and compare");
    table_add_column(
        t, (column){"column", NULL, "", "Its name in CSV, JSON and HDF5", COLUMN_TEXT, 0});
    table_add_column(t, (column){"unit", NULL, "", "What it counts", COLUMN_TEXT, 0});
    table_add_column(t, (column){"meaning", NULL, "", "Its definition", COLUMN_TEXT, COLUMN_PROSE});
    table *result = table_new("", "");
    add_result_columns(result, BY_LAUNCH);
    for (size_t i = 0; i < result->columns.count; i++) {
        table_put_text(t, result->columns.items[i].name);
        table_put_text(t, result->columns.items[i].unit);
        table_put_text(t, result->columns.items[i].meaning);
    }
    table_free(result);
}

static void (*const topics[])(results *r) = {list_policies, pcs_list_selectors, list_schedules,
                                             list_what_ifs, gpu_list_presets,   list_settings,
                                             list_formats,  list_columns};

// A topic is short for --table.
// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_topic(int key, char *argument, struct argp_state *state) {
    if (key != ARGP_KEY_ARG || state->arg_num > 0)
        return ARGP_ERR_UNKNOWN;
    ((output_options *)state->input)->table = argument;
    return 0;
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp topic_argp = {.parser = parse_topic, .args_doc = "[TOPIC]"};
    output_options output = {0};
    parse_arguments(argc, argv,
                    "Lists what is on offer: policies, selectors, schedules, what-ifs, gpus, "
                    "settings, formats and columns.\vExample:\n  warpsight list policies",
                    (option_group[]){{&topic_argp, &output}, {&output_argp, &output}, {0}});
    results *r = results_new("list");
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        topics[i](r);
    bool ok = output_emit(&output, r, error);
    results_free(r);
    return ok ? STATUS_OK : STATUS_FAILED;
}

static const command list_command = {
    "list", "The policies, schedules, what-ifs, GPUs, settings and columns on offer", 50, run};
REGISTER(commands, list_command);
