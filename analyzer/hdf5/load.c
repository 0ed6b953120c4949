#include "analyzer/hdf5/file.h"
#include "analyzer/hdf5/saved_results.h"
#include "analyzer/hdf5/seal.h"
#include "base/suggest.h"
#include "base/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BEST_DEFLATE_RATIO = 1032, MOST_VALUES = 1 << 20 };

typedef struct {
    char *items; // `count` values of the type asked for
    size_t count;
} values;

static values read_attribute(hid_t object, const char *name, hid_t type) {
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    values v = {.count = count > 0 && count <= MOST_VALUES ? (size_t)count : 0};
    v.items = allocate(v.count, H5Tget_size(type));
    if (v.count && H5Aread(attribute, type, v.items) < 0)
        v.count = 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return v;
}

static values read_texts(hid_t object, const char *name) {
    hid_t type = hdf5_text_type(H5T_VARIABLE);
    values texts = read_attribute(object, name, type);
    H5Tclose(type);
    return texts;
}

// What a file lacks reads as "" or 0.
static const char *text_of(values texts, size_t i) {
    const char *text = i < texts.count ? ((char **)texts.items)[i] : NULL;
    return text ? text : "";
}

static unsigned number_of(values numbers, size_t i) {
    return i < numbers.count ? ((unsigned *)numbers.items)[i] : 0;
}

static void free_texts(values texts) {
    for (size_t i = 0; i < texts.count; i++)
        H5free_memory(((char **)texts.items)[i]);
    free(texts.items);
}

static char *read_text(hid_t object, const char *name) {
    values texts = read_texts(object, name);
    char *text = text_as_utf8(text_of(texts, 0));
    free_texts(texts);
    return text;
}

static bool read_columns(hid_t dataset, hid_t stored, table *t, ws_error *error) {
    values types = read_texts(dataset, "types"), headings = read_texts(dataset, "headings");
    values units = read_texts(dataset, "units"), meanings = read_texts(dataset, "meanings");
    values flags = read_attribute(dataset, "display", H5T_NATIVE_UINT);
    int count = H5Tget_class(stored) == H5T_COMPOUND ? H5Tget_nmembers(stored) : 0;
    bool ok = hdf5_ok(error) && (count > 0 || FAIL(error, "it has no columns"));
    for (unsigned i = 0; ok && i < (unsigned)count; i++) {
        size_t type = 0;
        char *name = H5Tget_member_name(stored, i);
        ok = hdf5_ok(error) && choose_name("column type", text_of(types, i), column_type_names,
                                           COUNT_OF(column_type_names), &type, error);
        if (ok)
            table_add_column(t, (column){name, text_of(headings, i), text_of(units, i),
                                         text_of(meanings, i), type, number_of(flags, i)});
        H5free_memory(name);
    }
    free_texts(types);
    free_texts(headings);
    free_texts(units);
    free_texts(meanings);
    free(flags.items);
    return ok;
}

typedef struct {
    size_t offset;
    bool real;
} member;

// The type in which rows are read. HDF5 converts to it, or fails if a member is of another kind.
static hid_t memory_type(hid_t stored, const table *t, member *members) {
    hid_t row = H5Tcreate(H5T_COMPOUND, 1);
    size_t offset = 0;
    for (unsigned i = 0; i < t->columns.count; i++) {
        const column *c = &t->columns.items[i];
        hid_t from = H5Tget_member_type(stored, i);
        members[i] = (member){offset, column_holds_reals(c) || H5Tget_class(from) == H5T_FLOAT};
        // A text has one byte more than in the file, so that it always ends.
        hid_t to = c->type == COLUMN_TEXT
                       ? H5Tcopy(H5T_C_S1)
                       : H5Tcopy(members[i].real ? H5T_NATIVE_DOUBLE : H5T_NATIVE_UINT64);
        if (c->type == COLUMN_TEXT) {
            H5Tset_size(to, H5Tget_size(from) + 1);
            H5Tset_cset(to, H5Tget_cset(from));
        }
        offset += H5Tget_size(to);
        H5Tset_size(row, offset);
        H5Tinsert(row, c->name, members[i].offset, to);
        H5Tclose(to);
        H5Tclose(from);
    }
    return row;
}

static void unpack_row(table *t, const member *members, const char *packed) {
    for (size_t i = 0; i < t->columns.count; i++) {
        const column *c = &t->columns.items[i];
        if (c->type == COLUMN_TEXT) {
            table_put_text(t, packed + members[i].offset);
            continue;
        }
        cell value;
        memcpy(&value, packed + members[i].offset, sizeof value);
        if (column_holds_reals(c))
            table_put_real(t, value.real);
        else if (!members[i].real)
            table_put_count(t, value.count);
        else if (value.real >= 0 && value.real < 0x1p64)
            table_put_count(t, (uint64_t)value.real);
        else
            table_put_blank(t);
    }
}

static bool has_plausible_size(hid_t dataset, hid_t stored) {
    hid_t space = H5Dget_space(dataset);
    bool is_list = H5Sget_simple_extent_ndims(space) == 1;
    H5Sclose(space);
    double bytes = (double)hdf5_row_count(dataset) * (double)H5Tget_size(stored);
    return is_list && bytes <= (double)H5Dget_storage_size(dataset) * BEST_DEFLATE_RATIO;
}

static bool read_rows(hid_t dataset, hid_t stored, table *t, ws_error *error) {
    if (!has_plausible_size(dataset, stored))
        return hdf5_ok(error) && FAIL(error, "it does not hold the rows that it claims");
    member *members = NEW(member, t->columns.count);
    hid_t type = memory_type(stored, t, members);
    size_t rows = hdf5_row_count(dataset), row_bytes = H5Tget_size(type);
    size_t chunk_rows = MIN(hdf5_chunk_rows(H5Tget_size(stored)), rows);
    char *chunk = allocate(chunk_rows, row_bytes);
    for (size_t first = 0; first < rows && hdf5_ok(error); first += chunk_rows) {
        size_t count = MIN(chunk_rows, rows - first);
        hdf5_read_rows(dataset, type, first, count, chunk);
        for (size_t i = 0; i < count && hdf5_ok(error); i++)
            unpack_row(t, members, chunk + i * row_bytes);
    }
    H5Tclose(type);
    free(chunk);
    free(members);
    return hdf5_ok(error);
}

static bool read_table(hid_t group, const char *name, results *r, ws_error *error) {
    hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), stored = H5Dget_type(dataset);
    char *title = read_text(dataset, "title");
    table *t = results_add_table(r, name, title);
    bool ok = read_columns(dataset, stored, t, error) && read_rows(dataset, stored, t, error);
    free(title);
    H5Tclose(stored);
    H5Dclose(dataset);
    return ok || FAIL_IN(error, "table '%s' is damaged", name);
}

static bool read_tables(hid_t file, results *r, ws_error *error) {
    hid_t group = H5Gopen2(file, "tables", H5P_DEFAULT);
    values order = read_texts(group, "order");
    bool ok = hdf5_ok(error) || FAIL_IN(error, "the file is damaged");
    for (size_t i = 0; ok && i < order.count; i++)
        ok = read_table(group, text_of(order, i), r, error);
    free_texts(order);
    H5Gclose(group);
    return ok;
}

static herr_t read_setting(hid_t group, const char *key, const H5A_info_t *info, void *r) {
    (void)info;
    char *value = read_text(group, key);
    results_set(r, key, "%s", value);
    free(value);
    return 0;
}

static results *read_description(hid_t file) {
    char *command = read_text(file, "command"), *trace = read_text(file, "trace");
    char *checksum = read_text(file, "trace_checksum");
    results *r = results_new(command);
    results_set_trace(r, trace, strtoull(checksum, NULL, 16));
    free(r->tool_version);
    r->tool_version = read_text(file, "tool_version");
    values notes = read_texts(file, "notes");
    for (size_t i = 0; i < notes.count; i++)
        results_note(r, "%s", text_of(notes, i));
    H5Aiterate_by_name(file, "settings", H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, read_setting, r,
                       H5P_DEFAULT);
    free_texts(notes);
    free(checksum);
    free(trace);
    free(command);
    return r;
}

static bool check_format(hid_t file, ws_error *error) {
    if (H5Aexists(file, "format") == 0)
        return FAIL(error, "this HDF5 file does not hold warpsight's results");
    char *format = read_text(file, "format");
    values version = read_attribute(file, "format_version", H5T_NATIVE_UINT);
    bool ok = hdf5_ok(error) || FAIL_IN(error, "the file is damaged or cut short");
    if (ok && strcmp(format, RESULTS_FORMAT) != 0)
        ok = FAIL(error, "it holds %s, not %s", format, RESULTS_FORMAT);
    if (ok && number_of(version, 0) != RESULTS_FORMAT_VERSION)
        ok = FAIL(error, "the results have format version %u, and this warpsight reads version %d",
                  number_of(version, 0), RESULTS_FORMAT_VERSION);
    free(version.items);
    free(format);
    return ok;
}

static results *read_file(const char *path, ws_error *error) {
    hdf5_begin();
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    results *r = check_format(file, error) ? read_description(file) : NULL;
    if (r && !read_tables(file, r, error)) {
        results_free(r);
        r = NULL;
    }
    H5Fclose(file);
    return r;
}

results *results_load(const char *path, ws_error *error) {
    results *r = NULL;
    if (access(path, R_OK) != 0)
        error_set(error, "%s", strerror(errno));
    else if (!is_saved_results(path))
        error_set(error, "not a file of saved results, such as `analyze -o RESULTS.h5` makes");
    else if (!seal_holds(path))
        error_set(error, "the file is damaged: its checksum does not match");
    else
        r = read_file(path, error);
    if (!r)
        error_prefix(error, "%s", path);
    return r;
}

bool is_saved_results(const char *path) {
    static const char signature[] = "\211HDF\r\n\032\n";
    char start[sizeof signature] = {0};
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool found = fread(start, sizeof start - 1, 1, file) == 1 && strcmp(start, signature) == 0;
    fclose(file);
    return found;
}
