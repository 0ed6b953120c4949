// What saved results and exported records share. An HDF5 call that is given a failed call's result
// just fails too, so these note the first failure, and callers ask once, with hdf5_ok.
#pragma once

#include "base/output_file.h"
#include "base/results.h"

#include <hdf5.h>

#define RESULTS_FORMAT "warpsight results"
#define RECORDS_FORMAT "warpsight records"

// Comes before any other HDF5 call for a file.
void hdf5_begin(void);
bool hdf5_ok(ws_error *error);

hid_t hdf5_create(const output_file *output);
// Closes the file, and then does as output_file_finish.
bool hdf5_finish(hid_t file, output_file *output, bool ok, ws_error *error);

hid_t hdf5_create_group(hid_t parent, const char *name);
hid_t hdf5_text_type(size_t bytes); // UTF-8, of this size or H5T_VARIABLE

// An attribute: a list of `*count` values, or a single one if `count` is NULL.
void hdf5_set(hid_t object, const char *name, hid_t type, const hsize_t *count, const void *data);
void hdf5_set_text(hid_t object, const char *name, const char *text);
void hdf5_set_texts(hid_t object, const char *name, const char *const *texts, size_t count);

// How many rows of this size make a chunk, which is also the best amount to read or write at once.
size_t hdf5_chunk_rows(size_t row_bytes);
// An empty, compressed dataset. A row is `columns` values of `type`, or for 0 a single value.
hid_t hdf5_create_rows(hid_t parent, const char *name, hid_t type, size_t columns,
                       size_t chunk_rows);
void hdf5_append_rows(hid_t dataset, hid_t type, const void *rows, size_t count);
size_t hdf5_row_count(hid_t dataset);
void hdf5_read_rows(hid_t dataset, hid_t type, size_t first, size_t count, void *rows);

// The file's attributes, settings and tables.
void hdf5_write_results(hid_t file, const char *format, const results *r);
