#include "analyzer/hdf5/record_export.h"
#include "base/output_file.h"
#include "cli/command.h"
#include "cli/dump_text.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/trace_summary.h"
#include "traces/launch_reader.h"

enum { OPTION_BLOCK = 0x100, OPTION_WARP, OPTION_PC, OPTION_FORMAT };

typedef struct {
    input_options input;
    selection wanted;
    range_list blocks, warps, pcs;
    bool as_csv;
    const char *output;
} dump_options;

typedef struct {
    const dump_options *options;
    const trace *trace;
    record_export *export; // NULL when printing
    record_printer printer;
    warp_cursor cursor;
    uint64_t records;
    ws_error *error;
} dumper;

static const struct argp_option option_list[] = {
    {"block", OPTION_BLOCK, "RANGE", 0, "Only these blocks, by linear number from 0", 0},
    {"warp", OPTION_WARP, "RANGE", 0, "Only these warps of each block, from 0", 0},
    {"pc", OPTION_PC, "RANGE", 0, "Only these PCs, such as 0x100,0x1a0-0x200", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (default), or csv, which can be read back", 0},
    {"output", 'o', "FILE.h5", 0, "Write the records as HDF5 and print nothing", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    static const char *const formats[] = {"text", "csv"};
    dump_options *options = state->input;
    range_list *ranges[] = {&options->blocks, &options->warps, &options->pcs};
    ws_error error;
    switch (key) {
    case OPTION_BLOCK:
    case OPTION_WARP:
    case OPTION_PC:
        if (!range_list_parse(argument, 0, ranges[key - OPTION_BLOCK], &error))
            argp_failure(state, STATUS_FAILED, 0, "--%s: %s", option_list[key - OPTION_BLOCK].name,
                         error.message);
        return 0;
    case OPTION_FORMAT:
        options->as_csv =
            option_position(state, "--format", argument, "format", formats, COUNT_OF(formats)) == 1;
        return 0;
    case 'o':
        options->output = options->input.settings.output = option_hdf5_path(state, "-o", argument);
        return 0;
    case ARGP_KEY_END:
        if (options->output && options->as_csv)
            argp_error(state, "-o writes HDF5: for CSV, redirect the output with >");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool dump_run(dumper *d, size_t launch, const record_run *run) {
    const ws_site *sites = trace_kernel_of(d->trace, launch)->sites.items;
    FOR_EACH_RECORD (r, run) {
        if (!range_list_holds(&d->options->pcs, sites[r->site].pc))
            continue;
        d->records++;
        if (!d->export)
            printer_write(&d->printer, &run->warp, r);
        else if (!record_export_add(d->export, launch, &run->warp, r, d->error))
            return false;
    }
    return true;
}

static bool dump_block(dumper *d, launch_reader *reader, size_t launch, uint64_t block) {
    warp_cursor *cursor = &d->cursor;
    bool ok = true;
    for (uint32_t warp = 0; ok && warp < launch_block_warps(&d->trace->launches.items[launch].info);
         warp++) {
        if (!range_list_holds(&d->options->warps, warp))
            continue;
        ok = warp_cursor_start(reader, cursor, block, warp, d->error);
        while (ok && cursor->run.begin != cursor->run.end)
            ok = dump_run(d, launch, &cursor->run) && warp_cursor_advance(reader, cursor, d->error);
    }
    return ok;
}

static bool dump_launch(dumper *d, size_t launch) {
    launch_reader *reader = launch_reader_open(d->trace, launch, d->error);
    if (!reader)
        return false;
    if (!d->export)
        printer_begin_launch(&d->printer, launch);
    bool ok = true;
    for (uint64_t i = 0; ok && !ferror(stdout) && i < launch_reader_block_count(reader); i++)
        if (range_list_holds(&d->options->blocks, launch_reader_block(reader, i)))
            ok = dump_block(d, reader, launch, launch_reader_block(reader, i));
    printer_end_launch(&d->printer);
    launch_reader_close(reader);
    return ok;
}

static bool dump(const dump_options *options, const trace *t, const bool *chosen, ws_error *error) {
    dumper d = {
        .options = options, .trace = t, .printer = {stdout, options->as_csv, t}, .error = error};
    if (!options->output)
        printer_begin(&d.printer);
    else if (!(d.export = record_export_open(options->output, t, error)))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < t->launches.count; i++)
        ok = !chosen[i] || dump_launch(&d, i);
    warp_cursor_free(&d.cursor);
    print_trace_notes(stderr, t);
    if (ok && !d.records)
        fputs("Note: No record matches.\n", stderr);
    return d.export ? record_export_finish(d.export, ok, error) : ok;
}

static int run(int argc, char **argv, ws_error *error) {
    static const struct argp own = {.options = option_list, .parser = parse_option};
    dump_options options = {0};
    parse_arguments(argc, argv,
                    "Prints a trace's records, by launch, block and warp.\v"
                    "Example:\n  warpsight dump run.wst --launch 1 --block 0 --warp 0-1",
                    (option_group[]){{&own, &options},
                                     {&input_argp, &options.input},
                                     {&selection_argp, &options.wanted},
                                     {0}});
    bool ok = !options.output || output_file_check(options.output, options.input.path, error);
    trace *t = ok ? input_open(options.input.path, &options.input.settings, error) : NULL;
    bool *chosen = t ? selection_resolve(&options.wanted, t, error) : NULL;
    ok = chosen && dump(&options, t, chosen, error);
    free(chosen);
    trace_close(t);
    free(options.blocks.items);
    free(options.warps.items);
    free(options.pcs.items);
    return ok ? STATUS_OK : STATUS_FAILED;
}

static const command dump_command = {"dump", "Print records as text or CSV, or export them to HDF5",
                                     43, run};
REGISTER(commands, dump_command);
