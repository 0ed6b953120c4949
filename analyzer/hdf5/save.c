// A table is a dataset of compound rows with fixed-size text: the one form that pandas reads.
#include "analyzer/hdf5/file.h"
#include "analyzer/hdf5/saved_results.h"

#include <inttypes.h>

typedef struct {
    size_t offset, bytes;
    bool count_as_real; // so that its blanks are NaN, and not a huge number that sums would take in
} member;

static member lay_out(const table *t, size_t at, size_t offset) {
    column_type type = t->columns.items[at].type;
    size_t longest = 0;
    bool blanks = false, exact = true;
    for (size_t row = 0, rows = table_rows(t); row < rows; row++) {
        cell value = table_cell(t, row, at);
        if (cell_is_blank(value))
            blanks = true;
        else if (type == COLUMN_TEXT)
            longest = MAX(longest, strlen(value.text));
        else
            exact &= value.count <= UINT64_C(1) << 53;
    }
    return (member){offset, type == COLUMN_TEXT ? longest + 1 : sizeof(cell),
                    type == COLUMN_COUNT && blanks && exact};
}

static hid_t row_type(const table *t, const member *members, size_t row_bytes) {
    hid_t row = H5Tcreate(H5T_COMPOUND, row_bytes);
    for (size_t i = 0; i < t->columns.count; i++) {
        const column *c = &t->columns.items[i];
        bool real = column_holds_reals(c) || members[i].count_as_real;
        hid_t type = c->type == COLUMN_TEXT ? hdf5_text_type(members[i].bytes)
                                            : H5Tcopy(real ? H5T_NATIVE_DOUBLE : H5T_NATIVE_UINT64);
        H5Tinsert(row, c->name, members[i].offset, type);
        H5Tclose(type);
    }
    return row;
}

static void pack_row(const table *t, size_t row, const member *members, char *packed) {
    for (size_t i = 0; i < t->columns.count; i++) {
        cell value = table_cell(t, row, i);
        if (members[i].count_as_real)
            value.real = table_real_at(t, row, i);
        if (t->columns.items[i].type == COLUMN_TEXT)
            strncpy(packed + members[i].offset, table_text_at(t, row, i), members[i].bytes);
        else
            memcpy(packed + members[i].offset, &value, sizeof value);
    }
}

static void describe(hid_t dataset, const table *t) {
    size_t count = t->columns.count;
    const char **types = NEW(const char *, 4 * count), **headings = types + count;
    const char **units = headings + count, **meanings = units + count;
    unsigned *flags = NEW(unsigned, count);
    for (size_t i = 0; i < count; i++) {
        const column *c = &t->columns.items[i];
        types[i] = column_type_names[c->type];
        headings[i] = c->heading;
        units[i] = c->unit;
        meanings[i] = c->meaning;
        flags[i] = c->flags;
    }
    hdf5_set_text(dataset, "title", t->title);
    hdf5_set_texts(dataset, "types", types, count);
    hdf5_set_texts(dataset, "headings", headings, count);
    hdf5_set_texts(dataset, "units", units, count);
    hdf5_set_texts(dataset, "meanings", meanings, count);
    hdf5_set(dataset, "display", H5T_NATIVE_UINT, &(hsize_t){count}, flags);
    free(flags);
    free(types);
}

static void write_table(hid_t group, const table *t) {
    member *members = NEW(member, t->columns.count);
    size_t row_bytes = 0, rows = table_rows(t);
    for (size_t i = 0; i < t->columns.count; i++) {
        members[i] = lay_out(t, i, row_bytes);
        row_bytes += members[i].bytes;
    }
    size_t chunk_rows = MIN(hdf5_chunk_rows(row_bytes), MAX(rows, 1));
    hid_t type = row_type(t, members, row_bytes);
    hid_t dataset = hdf5_create_rows(group, t->name, type, 0, chunk_rows);
    char *chunk = allocate(chunk_rows, row_bytes);
    for (size_t first = 0; first < rows; first += chunk_rows) {
        size_t count = MIN(chunk_rows, rows - first);
        for (size_t i = 0; i < count; i++)
            pack_row(t, first + i, members, chunk + i * row_bytes);
        hdf5_append_rows(dataset, type, chunk, count);
    }
    describe(dataset, t);
    H5Dclose(dataset);
    H5Tclose(type);
    free(chunk);
    free(members);
}

static void write_tables(hid_t file, const results *r) {
    hid_t group = hdf5_create_group(file, "tables");
    VECTOR(const char *) order = {0};
    for (size_t i = 0; i < r->tables.count; i++) {
        const table *t = r->tables.items[i];
        if (!(t->flags & TABLE_TEXT_ONLY)) {
            write_table(group, t);
            VECTOR_PUSH(order, t->name);
        }
    }
    hdf5_set_texts(group, "order", order.items, order.count);
    free(order.items);
    H5Gclose(group);
}

void hdf5_write_results(hid_t file, const char *format, const results *r) {
    char *checksum = text_format("%016" PRIx64, r->trace_checksum);
    hdf5_set_text(file, "format", format);
    hdf5_set(file, "format_version", H5T_NATIVE_UINT, NULL, &(unsigned){RESULTS_FORMAT_VERSION});
    hdf5_set_text(file, "tool_version", r->tool_version);
    hdf5_set_text(file, "command", r->command);
    hdf5_set_text(file, "trace", r->trace_name);
    hdf5_set_text(file, "trace_checksum", checksum);
    hdf5_set_texts(file, "notes", (const char *const *)r->notes.items, r->notes.count);
    free(checksum);
    hid_t settings = hdf5_create_group(file, "settings");
    for (size_t i = 0; i < r->settings.count; i++)
        hdf5_set_text(settings, r->settings.items[i].key, r->settings.items[i].value);
    H5Gclose(settings);
    write_tables(file, r);
}

bool results_save(const results *r, const char *path, ws_error *error) {
    output_file *output = output_file_open(path, r->trace_name, error);
    if (!output)
        return false;
    hid_t file = hdf5_create(output);
    hdf5_write_results(file, RESULTS_FORMAT, r);
    return hdf5_finish(file, output, true, error);
}
