#include "analyzer/hdf5/file.h"
#include "analyzer/hdf5/record_export.h"
#include "base/demangle.h"
#include "traces/site_names.h"

typedef struct {
    uint64_t pc, time;
    uint32_t launch, block, warp, sm, site, width, hints, mask, gap;
    char kind[8], space[8];
} exported_record;

enum { BATCH = 2048 };

struct record_export {
    const trace *trace;
    output_file *output;
    hid_t file, type, records, addresses;
    size_t count;
    exported_record batch[BATCH];
    uint64_t batch_addresses[BATCH][WS_LANES];
};

#define FIELD(name, unit, meaning)                                                                 \
    { #name, unit, meaning, offsetof(exported_record, name), sizeof((exported_record){0}.name) }

static const struct {
    const char *name, *unit, *meaning;
    size_t offset, bytes;
} fields[] = {
    FIELD(launch, "", "The launch, from 1"),
    FIELD(block, "", "The block's linear number, x fastest"),
    FIELD(warp, "", "The warp within its block"),
    FIELD(sm, "", "The SM that ran it; 4294967295 if unknown"),
    FIELD(site, "", "The instruction's number within its kernel, as in the table of sites"),
    FIELD(pc, "bytes", "The instruction's offset within its kernel"),
    FIELD(kind, "", "load, store, atomic or barrier"),
    FIELD(space, "", "global, local or smem"),
    FIELD(width, "bytes", "What each lane reads or writes"),
    FIELD(hints, "", "The WS_HINT_ bits of warpsight.h"),
    FIELD(mask, "", "Bit i is set if lane i is active"),
    FIELD(gap, "instructions", "Others that the warp ran since its last record; 0 if unknown"),
    FIELD(time, "cycles", "When it was issued; 0 if unknown"),
};

static void create_datasets(record_export *e) {
    const char *units[COUNT_OF(fields)], *meanings[COUNT_OF(fields)];
    e->type = H5Tcreate(H5T_COMPOUND, sizeof(exported_record));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        hid_t type = fields[i].offset >= offsetof(exported_record, kind)
                         ? hdf5_text_type(fields[i].bytes)
                         : H5Tcopy(fields[i].bytes == 8 ? H5T_NATIVE_UINT64 : H5T_NATIVE_UINT32);
        H5Tinsert(e->type, fields[i].name, fields[i].offset, type);
        H5Tclose(type);
        units[i] = fields[i].unit;
        meanings[i] = fields[i].meaning;
    }
    e->records = hdf5_create_rows(e->file, "records", e->type, 0, BATCH);
    hdf5_set_texts(e->records, "units", units, COUNT_OF(fields));
    hdf5_set_texts(e->records, "meanings", meanings, COUNT_OF(fields));
    e->addresses = hdf5_create_rows(e->file, "addresses", H5T_NATIVE_UINT64, WS_LANES, BATCH);
    hdf5_set_text(e->addresses, "meaning", "Each record's address by lane; 0 if it is inactive");
}

static const column kernel_number = {"kernel_id",  NULL,     "", "The kernel's number in the trace",
                                     COLUMN_COUNT, COLUMN_ID};

static void add_launches(results *r, const trace *t) {
    const column columns[] = {
        {"launch", NULL, "", "The launch, from 1", COLUMN_COUNT, COLUMN_ID},
        kernel_number,
        {"kernel", NULL, "", "The kernel's name", COLUMN_TEXT, COLUMN_KERNEL},
        {"context", NULL, "", "Contexts share no memory", COLUMN_COUNT, COLUMN_ID},
        {"grid_x", NULL, "blocks", "The grid's width", COLUMN_COUNT, 0},
        {"grid_y", NULL, "blocks", "The grid's height", COLUMN_COUNT, 0},
        {"grid_z", NULL, "blocks", "The grid's depth", COLUMN_COUNT, 0},
        {"block_x", NULL, "threads", "A block's width", COLUMN_COUNT, 0},
        {"block_y", NULL, "threads", "A block's height", COLUMN_COUNT, 0},
        {"block_z", NULL, "threads", "A block's depth", COLUMN_COUNT, 0},
    };
    table *out = results_add_table(r, "launches", "Launches");
    table_add_columns(out, columns, COUNT_OF(columns));
    for (size_t i = 0; i < t->launches.count; i++) {
        const ws_launch *launch = &t->launches.items[i].info;
        char *name = demangle(trace_kernel_of(t, i)->name);
        table_put_count(out, i + 1);
        table_put_count(out, launch->kernel);
        table_put_text(out, name);
        table_put_count(out, launch->context);
        for (size_t axis = 0; axis < 6; axis++)
            table_put_count(out, axis < 3 ? launch->grid[axis] : launch->block[axis - 3]);
        free(name);
    }
}

static void add_sites(results *r, const trace *t) {
    const column columns[] = {
        kernel_number,
        {"site", NULL, "", "The instruction's number within its kernel", COLUMN_COUNT, COLUMN_ID},
        {"pc", NULL, "bytes", "Its offset within the kernel", COLUMN_ADDRESS, 0},
        {"opcode", NULL, "", "Its opcode", COLUMN_TEXT, 0},
        {"file", NULL, "", "Its source file", COLUMN_TEXT, 0},
        {"line", NULL, "", "Its line in that file", COLUMN_COUNT, COLUMN_ID},
    };
    table *out = results_add_table(r, "sites", "Instructions");
    table_add_columns(out, columns, COUNT_OF(columns));
    for (size_t kernel = 0; kernel < t->kernels.count; kernel++) {
        for (size_t i = 0; i < t->kernels.items[kernel].sites.count; i++) {
            const ws_site *site = &t->kernels.items[kernel].sites.items[i];
            table_put_count(out, kernel);
            table_put_count(out, i);
            table_put_count(out, site->pc);
            table_put_text(out, site->opcode);
            table_put_text(out, site->file);
            table_put_count(out, site->line ? site->line : BLANK_COUNT);
        }
    }
}

static void write_catalog(hid_t file, const trace *t) {
    results *r = results_new("dump");
    results_set_trace(r, t->name, t->checksum);
    for (size_t i = 0; i < t->notes.count; i++)
        results_note(r, "%s", t->notes.items[i]);
    add_launches(r, t);
    add_sites(r, t);
    hdf5_write_results(file, RECORDS_FORMAT, r);
    results_free(r);
}

record_export *record_export_open(const char *path, const trace *t, ws_error *error) {
    output_file *output = output_file_open(path, t->name, error);
    if (!output)
        return NULL;
    record_export *e = NEW(record_export, 1);
    e->trace = t;
    e->output = output;
    e->file = hdf5_create(output);
    write_catalog(e->file, t);
    create_datasets(e);
    return e;
}

static bool write_batch(record_export *e, ws_error *error) {
    hdf5_append_rows(e->records, e->type, e->batch, e->count);
    hdf5_append_rows(e->addresses, H5T_NATIVE_UINT64, e->batch_addresses, e->count);
    e->count = 0;
    return hdf5_ok(error) || FAIL_IN(error, "cannot write %s", output_file_path(e->output));
}

bool record_export_add(record_export *e, size_t launch, const ws_warp *warp, const record *r,
                       ws_error *error) {
    const ws_site *site = &trace_kernel_of(e->trace, launch)->sites.items[r->site];
    exported_record *row = &e->batch[e->count];
    *row = (exported_record){.pc = site->pc,
                             .time = record_time(r),
                             .launch = (uint32_t)launch + 1,
                             .block = (uint32_t)warp->block,
                             .warp = warp->warp,
                             .sm = warp->sm,
                             .site = r->site,
                             .width = site->width,
                             .hints = site->hints,
                             .mask = r->mask,
                             .gap = r->gap};
    strncpy(row->kind, kind_names[site->kind], sizeof row->kind - 1);
    strncpy(row->space, space_names[site->space], sizeof row->space - 1);
    uint64_t scratch[WS_LANES], *by_lane = memset(e->batch_addresses[e->count], 0, sizeof scratch);
    record_spread(by_lane, record_addresses(r, scratch), r->mask);
    return ++e->count < BATCH || write_batch(e, error);
}

bool record_export_finish(record_export *e, bool ok, ws_error *error) {
    ok = ok && (e->count == 0 || write_batch(e, error));
    H5Dclose(e->addresses);
    H5Dclose(e->records);
    H5Tclose(e->type);
    ok = hdf5_finish(e->file, e->output, ok, error);
    free(e);
    return ok;
}
