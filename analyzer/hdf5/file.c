#include "analyzer/hdf5/file.h"

#include "analyzer/hdf5/seal.h"

enum { CHUNK_BYTES = 1 << 19, DEFLATE_LEVEL = 1 };

static ws_error first_failure;

// The innermost entry has the cause. Where that is the system's, it is quoted among much else.
static herr_t note_entry(unsigned depth, const H5E_error2_t *entry, void *context) {
    static const char quote[] = "error message = '";
    (void)depth, (void)context;
    if (first_failure.message[0] || !entry->desc)
        return 0;
    const char *cause = strstr(entry->desc, quote);
    cause = cause ? cause + strlen(quote) : entry->desc;
    error_set(&first_failure, "%.*s", (int)strcspn(cause, cause == entry->desc ? "\n" : "'"),
              cause);
    return 0;
}

static herr_t note_failure(hid_t stack, void *context) {
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_entry, context);
}

// HDF5 1.14 names its S3 driver, which is never used, and would bring in curl: see hdf5.mk.
__attribute__((weak)) hid_t H5FD_ros3_init(void) {
    return H5I_INVALID_HID;
}

void hdf5_begin(void) {
    H5dont_atexit(); // its clean-up crashes on a file that failed to close
    H5Eset_auto2(H5E_DEFAULT, note_failure, NULL);
    H5PLset_loading_state(0);
    first_failure.message[0] = 0;
}

bool hdf5_ok(ws_error *error) {
    return !first_failure.message[0] || FAIL(error, "%s", first_failure.message);
}

// Without times, equal results make equal files.
static hid_t creation_properties(hid_t kind) {
    hid_t properties = H5Pcreate(kind);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

hid_t hdf5_create(const output_file *output) {
    hdf5_begin();
    hid_t creation = creation_properties(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    // The oldest layout that has checksums on its metadata and no limit on an attribute's size.
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    hid_t file = H5Fcreate(output_file_path(output), H5F_ACC_TRUNC, creation, access);
    H5Pclose(access);
    H5Pclose(creation);
    return file;
}

bool hdf5_finish(hid_t file, output_file *output, bool ok, ws_error *error) {
    H5Fclose(file);
    if (ok && !hdf5_ok(error))
        ok = FAIL_IN(error, "cannot write %s", output_file_path(output));
    if (ok)
        seal_append(output_file_stream(output));
    return output_file_finish(output, ok, error);
}

hid_t hdf5_create_group(hid_t parent, const char *name) {
    hid_t properties = creation_properties(H5P_GROUP_CREATE);
    H5Pset_attr_creation_order(properties, H5P_CRT_ORDER_TRACKED);
    hid_t group = H5Gcreate2(parent, name, H5P_DEFAULT, properties, H5P_DEFAULT);
    H5Pclose(properties);
    return group;
}

hid_t hdf5_text_type(size_t bytes) {
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, bytes);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

void hdf5_set(hid_t object, const char *name, hid_t type, const hsize_t *count, const void *data) {
    hid_t space = count ? H5Screate_simple(1, count, NULL) : H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    if (!count || *count)
        H5Awrite(attribute, type, data);
    H5Aclose(attribute);
    H5Sclose(space);
}

void hdf5_set_text(hid_t object, const char *name, const char *text) {
    hid_t type = hdf5_text_type(H5T_VARIABLE);
    hdf5_set(object, name, type, NULL, &text);
    H5Tclose(type);
}

void hdf5_set_texts(hid_t object, const char *name, const char *const *texts, size_t count) {
    hid_t type = hdf5_text_type(H5T_VARIABLE);
    hdf5_set(object, name, type, &(hsize_t){count}, texts);
    H5Tclose(type);
}

size_t hdf5_chunk_rows(size_t row_bytes) {
    return MAX(CHUNK_BYTES / MAX(row_bytes, 1), 1);
}

hid_t hdf5_create_rows(hid_t parent, const char *name, hid_t type, size_t columns,
                       size_t chunk_rows) {
    int rank = columns ? 2 : 1;
    hid_t space =
        H5Screate_simple(rank, (hsize_t[]){0, columns}, (hsize_t[]){H5S_UNLIMITED, columns});
    hid_t properties = creation_properties(H5P_DATASET_CREATE);
    H5Pset_chunk(properties, rank, (hsize_t[]){chunk_rows, columns});
    H5Pset_shuffle(properties);
    H5Pset_deflate(properties, DEFLATE_LEVEL);
    hid_t dataset = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    H5Pclose(properties);
    H5Sclose(space);
    return dataset;
}

typedef struct {
    int rank;
    hsize_t sizes[H5S_MAX_RANK];
} extent;

static extent extent_of(hid_t dataset) {
    extent e = {0};
    hid_t space = H5Dget_space(dataset);
    e.rank = H5Sget_simple_extent_dims(space, e.sizes, NULL);
    H5Sclose(space);
    return e;
}

size_t hdf5_row_count(hid_t dataset) {
    return extent_of(dataset).sizes[0];
}

// Reads into `to`, or else writes from `from`.
static void transfer(hid_t dataset, hid_t type, size_t first, size_t count, void *to,
                     const void *from) {
    extent part = extent_of(dataset);
    part.sizes[0] = count;
    hid_t in_file = H5Dget_space(dataset),
          in_memory = H5Screate_simple(part.rank, part.sizes, NULL);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, (hsize_t[H5S_MAX_RANK]){first}, NULL, part.sizes,
                        NULL);
    if (to)
        H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, to);
    else
        H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, from);
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

void hdf5_append_rows(hid_t dataset, hid_t type, const void *rows, size_t count) {
    extent whole = extent_of(dataset);
    size_t first = whole.sizes[0];
    whole.sizes[0] += count;
    H5Dset_extent(dataset, whole.sizes);
    transfer(dataset, type, first, count, NULL, rows);
}

void hdf5_read_rows(hid_t dataset, hid_t type, size_t first, size_t count, void *rows) {
    transfer(dataset, type, first, count, rows, NULL);
}
