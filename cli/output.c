#include "cli/output.h"

#include "analyzer/hdf5/saved_results.h"
#include "base/output_file.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"

enum { OPTION_FORMAT = 0x100, OPTION_TABLE };

static const struct argp_option option_list[] = {
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (default), csv or json", 0},
    {"table", OPTION_TABLE, "NAME", 0, "Print only this table, with all its rows", 0},
    {"output", 'o', "RESULTS.h5", 0, "Also save every table, for plot, report and diff", 0},
    {0},
};

static output_format choose_format(struct argp_state *state, const char *const *own,
                                   const char *name) {
    const char *const names[] = {"text", "csv", "json", own[0], own[1]};
    size_t count = FORMAT_OWN;
    while (count < COUNT_OF(names) && names[count])
        count++;
    return (output_format)option_position(state, "--format", name, "format", names, count);
}

const char *option_hdf5_path(struct argp_state *state, const char *option, const char *path) {
    static const char *const other_kinds[] = {".csv", ".json", ".txt", ".dot", ".html", ".wst"};
    for (size_t i = 0; i < COUNT_OF(other_kinds); i++)
        if (text_ends_with(path, other_kinds[i]))
            argp_failure(state, STATUS_FAILED, 0,
                         "%s saves HDF5, so %s would not be what its name says. End the name in "
                         ".h5, or choose a --format and redirect the output with >",
                         option, path);
    ws_error error;
    if (!output_file_check(path, NULL, &error))
        argp_failure(state, STATUS_FAILED, 0, "%s", error.message);
    return path;
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    output_options *options = state->input;
    switch (key) {
    case OPTION_FORMAT:
        options->format = choose_format(state, options->own_formats, argument);
        break;
    case OPTION_TABLE:
        options->table = argument;
        break;
    case 'o':
        options->save_path = option_hdf5_path(state, "-o", argument);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp output_argp = {.options = option_list, .parser = parse_option};

// The table that --table names; without it, the first for CSV and otherwise none.
static bool choose_table(const output_options *options, const results *r, const table **chosen,
                         ws_error *error) {
    VECTOR(const char *) names = {0};
    for (size_t i = 0; i < r->tables.count; i++)
        if (!(r->tables.items[i]->flags & TABLE_TEXT_ONLY))
            VECTOR_PUSH(names, r->tables.items[i]->name);
    size_t index = 0;
    bool ok = !options->table ||
              choose_name("table", options->table, names.items, names.count, &index, error);
    if (ok && index < names.count && (options->table || options->format == FORMAT_CSV))
        *chosen = results_table(r, names.items[index]);
    free(names.items);
    return ok;
}

bool output_emit(const output_options *options, const results *r, ws_error *error) {
    const table *only = NULL;
    if (!choose_table(options, r, &only, error))
        return false;
    if (options->save_path && !results_save(r, options->save_path, error))
        return false;
    if (options->format == FORMAT_TEXT)
        results_write_text(r, only, stdout);
    else if (options->format == FORMAT_JSON)
        results_write_json(r, only, stdout);
    else
        results_write_notes(r, stderr);
    if (options->format == FORMAT_CSV && only)
        table_write_csv(only, stdout);
    return true;
}
