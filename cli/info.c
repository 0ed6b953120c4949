// Everything here comes from the catalog, so no record is read.
#include "analyzer/trace_notes.h"
#include "base/demangle.h"
#include "base/number.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/trace_summary.h"
#include "traces/site_names.h"

enum { TEXT_LAUNCHES = 50 };

typedef struct {
    input_options input;
    selection wanted;
    output_options output;
} info_options;

typedef struct {
    const trace *trace;
    const bool *chosen;
    char **kernel_names; // demangled; NULL for a kernel with no chosen launch
} view;

static void put_if_known(table *out, uint64_t count) {
    table_put_count(out, count ? count : BLANK_COUNT);
}

static void add_summary(results *r, const trace *t, unsigned flags) {
    static const column columns[] = {
        {"trace", NULL, "", "The input", COLUMN_TEXT, 0},
        {"producer", "made by", "", "The tool or the format that it came from", COLUMN_TEXT, 0},
        {"gpu", "GPU", "", "The GPU that ran the program", COLUMN_TEXT, COLUMN_OPTIONAL},
        {"sms", "SMs", "SMs", "That GPU's SMs", COLUMN_COUNT, COLUMN_OPTIONAL},
        {"preset", NULL, "", "The GPU preset that the trace asks for", COLUMN_TEXT,
         COLUMN_OPTIONAL},
        {"launches", NULL, "launches", "Kernel launches", COLUMN_COUNT, 0},
        {"kernels", NULL, "kernels", "Different kernels", COLUMN_COUNT, 0},
        {"records", NULL, "records", "Warp-level memory instructions and barriers", COLUMN_COUNT,
         0},
        {"events", "copies and allocations", "events", "Changes to device memory between launches",
         COLUMN_COUNT, COLUMN_OPTIONAL},
        {"source_files", "source files", "files", "Source files whose text is stored", COLUMN_COUNT,
         COLUMN_OPTIONAL},
        {"bytes", "bytes as .wst", "bytes", "The size of the trace as a .wst file", COLUMN_COUNT,
         0},
        {"format_version", NULL, "", "The version of the .wst format", COLUMN_COUNT,
         COLUMN_DATA_ONLY},
    };
    table *out = results_add_table(r, "summary", "Trace");
    out->flags = flags | TABLE_VERTICAL;
    table_add_columns(out, columns, COUNT_OF(columns));
    table_put_text(out, t->name);
    table_put_text(out, t->producer);
    table_put_text(out, t->device.name);
    put_if_known(out, t->device.sms);
    table_put_text(out, t->device.preset);
    const uint64_t counts[] = {t->launches.count, t->kernels.count, trace_records(t),
                               t->events.count,   t->sources.count, t->file_bytes,
                               t->version};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        table_put_count(out, counts[i]);
}

static void put_size(table *out, const uint32_t size[3]) {
    char text[3 * sizeof(number_text)], *end = stpcpy(text, number_plain(size[0]).text);
    for (int i = 1; i < (size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1); i++)
        end = stpcpy(stpcpy(end, "x"), number_plain(size[i]).text);
    table_put_text(out, text);
}

static void add_launches(results *r, const view *v) {
    static const column columns[] = {
        {"launch", NULL, "", "The launch, from 1", COLUMN_COUNT, COLUMN_ID},
        {"kernel", NULL, "", "The kernel's name", COLUMN_TEXT, COLUMN_KERNEL},
        {"grid", NULL, "", "The grid's size in x, y and z", COLUMN_TEXT, 0},
        {"block", NULL, "", "A block's size in x, y and z", COLUMN_TEXT, 0},
        {"blocks", NULL, "blocks", "Blocks in the grid", COLUMN_COUNT, COLUMN_DATA_ONLY},
        {"threads", NULL, "threads", "Threads in a block", COLUMN_COUNT, COLUMN_DATA_ONLY},
        {"registers", NULL, "registers", "Registers per thread", COLUMN_COUNT, COLUMN_OPTIONAL},
        {"smem_bytes", "smem bytes", "bytes", "Shared memory per block", COLUMN_COUNT,
         COLUMN_OPTIONAL},
        {"sm_version", "SM version", "", "The architecture of the code, such as 90", COLUMN_COUNT,
         COLUMN_OPTIONAL | COLUMN_ID},
        {"context", NULL, "", "The CUDA context, from 0", COLUMN_COUNT,
         COLUMN_OPTIONAL | COLUMN_ID},
        {"stream", NULL, "", "The CUDA stream", COLUMN_COUNT, COLUMN_DATA_ONLY},
        {"records", NULL, "records", "Warp-level memory instructions and barriers", COLUMN_COUNT,
         0},
    };
    table *out = results_add_table(r, "launches", "Launches");
    out->text_rows = TEXT_LAUNCHES;
    table_add_columns(out, columns, COUNT_OF(columns));
    for (size_t i = 0; i < v->trace->launches.count; i++) {
        if (!v->chosen[i])
            continue;
        const ws_launch *info = &v->trace->launches.items[i].info;
        table_put_count(out, i + 1);
        table_put_text(out, v->kernel_names[info->kernel]);
        put_size(out, info->grid);
        put_size(out, info->block);
        table_put_count(out, launch_blocks(info));
        table_put_count(out, launch_block_threads(info));
        put_if_known(out, info->registers);
        table_put_count(out, info->smem_bytes);
        put_if_known(out, info->sm_version);
        table_put_count(out, info->context);
        table_put_count(out, info->stream);
        table_put_count(out, v->trace->launches.items[i].records);
    }
}

static void add_sites(results *r, const view *v) {
    static const column columns[] = {
        {"kernel", NULL, "", "The kernel's name", COLUMN_TEXT, COLUMN_KERNEL},
        {"pc", "PC", "", "The instruction's offset in its kernel", COLUMN_ADDRESS, 0},
        {"opcode", NULL, "", "The SASS opcode", COLUMN_TEXT, COLUMN_OPTIONAL},
        {"kind", NULL, "", "Load, store, atomic or barrier", COLUMN_TEXT, 0},
        {"space", NULL, "", "Global, local or smem", COLUMN_TEXT, 0},
        {"width", NULL, "bytes", "Bytes per lane", COLUMN_COUNT, 0},
        {"hints", NULL, "", "Cache hints", COLUMN_TEXT, COLUMN_OPTIONAL},
        {"file", NULL, "", "The source file", COLUMN_TEXT, COLUMN_OPTIONAL},
        {"line", NULL, "", "The source line", COLUMN_COUNT, COLUMN_OPTIONAL | COLUMN_ID},
    };
    table *out = results_add_table(r, "pcs", "Memory instructions and barriers");
    out->flags = TABLE_DATA_ONLY;
    table_add_columns(out, columns, COUNT_OF(columns));
    for (size_t k = 0; k < v->trace->kernels.count; k++) {
        const trace_kernel *kernel = &v->trace->kernels.items[k];
        for (size_t i = 0; v->kernel_names[k] && i < kernel->sites.count; i++) {
            const ws_site *site = &kernel->sites.items[i];
            table_put_text(out, v->kernel_names[k]);
            table_put_count(out, site->pc);
            table_put_text(out, site->opcode);
            table_put_text(out, kind_names[site->kind]);
            table_put_text(out, site->kind == WS_BARRIER ? NULL : space_names[site->space]);
            put_if_known(out, site->width);
            table_put_text(out, describe_hints(site->hints).text);
            table_put_text(out, site->file);
            put_if_known(out, site->line);
        }
    }
}

static void add_events(results *r, const trace *t) {
    static const char *const names[] = {"allocate",     "free",           "copy_to_device",
                                        "copy_to_host", "copy_on_device", "fill"};
    static const column columns[] = {
        {"after_launch", "after launch", "", "The launches begun before it", COLUMN_COUNT,
         COLUMN_ID},
        {"event", NULL, "", "What happened", COLUMN_TEXT, 0},
        {"context", NULL, "", "The CUDA context, from 0", COLUMN_COUNT,
         COLUMN_OPTIONAL | COLUMN_ID},
        {"address", NULL, "", "Where in device memory", COLUMN_ADDRESS, 0},
        {"bytes", NULL, "bytes", "Its size", COLUMN_COUNT, 0},
        {"name", NULL, "", "An allocation's name", COLUMN_TEXT, COLUMN_OPTIONAL},
    };
    table *out = results_add_table(r, "events", "Copies and allocations");
    out->flags = TABLE_DATA_ONLY;
    table_add_columns(out, columns, COUNT_OF(columns));
    for (size_t i = 0, launches = 0; i < t->events.count; i++) {
        const trace_event *event = &t->events.items[i];
        while (launches < t->launches.count &&
               t->launches.items[launches].sequence < event->sequence)
            launches++;
        table_put_count(out, launches);
        table_put_text(out, names[event->info.kind]);
        table_put_count(out, event->info.context);
        table_put_count(out, event->info.address);
        table_put_count(out, event->info.bytes);
        table_put_text(out, event->info.name);
    }
}

static bool describe(const output_options *output, const trace *t, const bool *chosen,
                     ws_error *error) {
    view v = {t, chosen, NEW(char *, t->kernels.count + 1)};
    for (size_t i = 0; i < t->launches.count; i++) {
        char **name = &v.kernel_names[t->launches.items[i].info.kernel];
        if (chosen[i] && !*name)
            *name = demangle(trace_kernel_of(t, i)->name);
    }
    results *r = results_new("info");
    add_summary(r, t, TABLE_TEXT_ONLY); // people see it first, while CSV gives the launches
    add_launches(r, &v);
    if (output->table || output->save_path || output->format == FORMAT_JSON) {
        add_summary(r, t, TABLE_DATA_ONLY);
        add_sites(r, &v);
        add_events(r, t);
    }
    trace_describe(t, chosen, r);
    for (size_t i = 0; t->contexts.count > 1 && i < t->contexts.count; i++)
        results_note(r, "Context %u is %s.", t->contexts.items[i].number,
                     t->contexts.items[i].label);
    bool ok = output_emit(output, r, error);
    results_free(r);
    for (size_t k = 0; k < t->kernels.count; k++)
        free(v.kernel_names[k]);
    free(v.kernel_names);
    return ok;
}

static int run(int argc, char **argv, ws_error *error) {
    info_options options = {0};
    parse_arguments(argc, argv,
                    "Says what a trace holds. Its tables are launches, summary, pcs and events.\v"
                    "Example:\n  warpsight info run.wst\n  warpsight info run.wst --table pcs",
                    (option_group[]){{&input_argp, &options.input},
                                     {&selection_argp, &options.wanted},
                                     {&output_argp, &options.output},
                                     {0}});
    trace *t = input_open(options.input.path, &options.input.settings, error);
    bool *chosen = t ? selection_resolve(&options.wanted, t, error) : NULL;
    bool ok = chosen && describe(&options.output, t, chosen, error);
    free(chosen);
    trace_close(t);
    return ok ? STATUS_OK : STATUS_FAILED;
}

static const command info_command = {"info", "Say what a trace holds", 41, run};
REGISTER(commands, info_command);
