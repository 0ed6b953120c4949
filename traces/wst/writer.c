#include "traces/wst/writer.h"

#include "traces/wst/catalog.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { DEFAULT_LEVEL = 6 };

// The static functions here expect the writer's lock to be held.

static void fail(ws_writer *w, const char *cause) {
    if (!w->failed)
        error_set(&w->failure, "%s: %s", w->path, cause);
    w->failed = true;
}

static bool report(const ws_writer *w, ws_error *error) {
    if (w->failed)
        *error = w->failure;
    return !w->failed;
}

static void append(ws_writer *w, const void *data, size_t bytes) {
    for (size_t done = 0; done < bytes && !w->failed;) {
        ssize_t written =
            TEMP_FAILURE_RETRY(write(w->descriptor, (const char *)data + done, bytes - done));
        if (written < 0)
            fail(w, strerror(errno));
        else
            done += (size_t)written;
    }
    w->bytes += bytes;
}

static wst_extent append_blob(ws_writer *w, wst_frame_type type, byte_buffer blob, size_t from) {
    uint64_t start = w->bytes;
    if (blob.count > WST_MAX_BLOB_BYTES)
        fail(w, "an index or catalog would pass the limit of 1 GiB");
    while (from < blob.count && !w->failed) {
        byte_buffer part = {.items = blob.items + from,
                            .count = MIN(blob.count - from, WST_MAX_PAYLOAD_BYTES - 1)};
        const char *complaint = compress_frame(&w->compressor, w->level, type, &part, 1);
        if (complaint)
            fail(w, complaint);
        append(w, w->compressor.frame.items, w->compressor.frame.count);
        from += part.count;
    }
    return (wst_extent){start, w->bytes - start};
}

static void append_journal(ws_writer *w) {
    append_blob(w, WST_JOURNAL, w->catalog, w->journaled);
    w->journaled = w->catalog.count;
}

static bool has_kernel(ws_writer *w, uint32_t kernel) {
    if (kernel >= w->site_counts.count)
        fail(w, "a kernel number that ws_write_kernel did not return");
    return kernel < w->site_counts.count;
}

static void put_site(ws_writer *w, uint32_t kernel, uint32_t number, const ws_site *site) {
    ws_error error;
    if (!site_check(site, &error))
        fail(w, error.message);
    if (number >= WS_MAX_SITES)
        fail(w, "a kernel has more than 2^22 memory instructions");
    catalog_put(&w->catalog, (catalog_entry){ENTRY_SITE, kernel, number, .site = *site});
}

void writer_fail(ws_writer *w, const char *cause) {
    pthread_mutex_lock(&w->lock);
    fail(w, cause);
    pthread_mutex_unlock(&w->lock);
}

static void lock_and_put(ws_writer *w, catalog_entry entry) {
    pthread_mutex_lock(&w->lock);
    if (entry.tag == ENTRY_EVENT)
        entry.event.sequence = w->next_sequence++;
    if (entry.tag != ENTRY_NOTE || entry.owner == WS_WHOLE_TRACE || has_kernel(w, entry.owner))
        catalog_put(&w->catalog, entry);
    pthread_mutex_unlock(&w->lock);
}

ws_writer *ws_writer_open(const char *path, const char *producer, int level, ws_error *error) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        error_set(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    ws_writer *w = NEW(ws_writer, 1);
    *w = (ws_writer){.lock = PTHREAD_MUTEX_INITIALIZER,
                     .path = text_copy(path),
                     .descriptor = descriptor,
                     .level = level ? level : DEFAULT_LEVEL};
    append(w, WST_SIGNATURE, TRACE_SIGNATURE_BYTES);
    append(w, &(uint32_t){WST_VERSION}, sizeof(uint32_t));
    lock_and_put(w, (catalog_entry){ENTRY_PRODUCER, .text = producer});
    return w;
}

bool ws_writer_close(ws_writer *w, ws_error *error) {
    append_journal(w);
    wst_extent catalog = append_blob(w, WST_CATALOG, w->catalog, 0);
    append(w, WST_TRAILER_MARK, WST_TRAILER_BYTES - sizeof catalog);
    append(w, &catalog, sizeof catalog);
    if (close(w->descriptor) != 0)
        fail(w, strerror(errno));
    bool ok = report(w, error);
    frame_compressor_free(&w->compressor);
    free(w->site_counts.items);
    free(w->catalog.items);
    free(w->path);
    free(w);
    return ok;
}

uint64_t ws_writer_bytes(ws_writer *w) {
    pthread_mutex_lock(&w->lock);
    uint64_t bytes = w->bytes;
    pthread_mutex_unlock(&w->lock);
    return bytes;
}

void ws_write_device(ws_writer *w, const ws_device *device) {
    lock_and_put(w, (catalog_entry){ENTRY_DEVICE, .device = *device});
}

void ws_write_context(ws_writer *w, uint32_t context, const char *label) {
    lock_and_put(w, (catalog_entry){ENTRY_CONTEXT, context, .text = label});
}

void ws_write_event(ws_writer *w, const ws_event *event) {
    if (event->kind > WS_FILL)
        writer_fail(w, "an event of an unknown kind");
    lock_and_put(w, (catalog_entry){ENTRY_EVENT, .event.info = *event});
}

void ws_write_source(ws_writer *w, const char *file, const char *text) {
    lock_and_put(w, (catalog_entry){ENTRY_SOURCE, .name = file, .text = text});
}

void ws_write_note(ws_writer *w, uint32_t kernel, const char *text) {
    lock_and_put(w, (catalog_entry){ENTRY_NOTE, kernel, .text = text});
}

uint32_t ws_write_kernel(ws_writer *w, const char *name) {
    pthread_mutex_lock(&w->lock);
    uint32_t kernel = (uint32_t)w->site_counts.count;
    VECTOR_PUSH(w->site_counts, 0);
    catalog_put(&w->catalog, (catalog_entry){ENTRY_KERNEL, .text = name});
    pthread_mutex_unlock(&w->lock);
    return kernel;
}

uint32_t ws_write_site(ws_writer *w, uint32_t kernel, const ws_site *site) {
    pthread_mutex_lock(&w->lock);
    uint32_t number = has_kernel(w, kernel) ? w->site_counts.items[kernel]++ : 0;
    put_site(w, kernel, number, site);
    pthread_mutex_unlock(&w->lock);
    return number;
}

void ws_amend_site(ws_writer *w, uint32_t kernel, uint32_t number, const ws_site *site) {
    pthread_mutex_lock(&w->lock);
    if (has_kernel(w, kernel) && number >= w->site_counts.items[kernel])
        fail(w, "a site number that ws_write_site did not return");
    put_site(w, kernel, number, site);
    pthread_mutex_unlock(&w->lock);
}

ws_open_launch *ws_launch_begin(ws_writer *w, const ws_launch *info) {
    ws_argument *arguments = NEW(ws_argument, info->argument_count);
    for (uint32_t i = 0; i < info->argument_count; i++) {
        arguments[i] = info->arguments[i];
        arguments[i].name = text_copy(arguments[i].name);
    }
    ws_error error;
    ws_open_launch *launch = NEW(ws_open_launch, 1);
    *launch = (ws_open_launch){w, .entry.info = *info, .possible = launch_check(info, &error)};
    launch->entry.info.arguments = arguments;
    pthread_mutex_lock(&w->lock);
    if (!launch->possible)
        fail(w, error.message);
    launch->entry.sequence = w->next_sequence++;
    pthread_mutex_unlock(&w->lock);
    return launch;
}

void launch_add_frame(ws_open_launch *launch, byte_reader frame, const stored_run *runs,
                      size_t run_count) {
    ws_writer *w = launch->writer;
    pthread_mutex_lock(&w->lock);
    index_add_frame(&launch->index, (wst_extent){w->bytes, bytes_left(&frame)}, runs, run_count);
    append(w, frame.at, bytes_left(&frame));
    launch->entry.stored_bytes += bytes_left(&frame);
    launch->entry.checksum += wst_frame_checksum(frame.end);
    pthread_mutex_unlock(&w->lock);
}

void launch_add_totals(ws_open_launch *launch, uint64_t records, uint32_t sites) {
    pthread_mutex_lock(&launch->writer->lock);
    launch->entry.records += records;
    launch->entry.sites = MAX(launch->entry.sites, sites);
    pthread_mutex_unlock(&launch->writer->lock);
}

bool ws_launch_end(ws_open_launch *launch, ws_error *error) {
    ws_writer *w = launch->writer;
    trace_launch *entry = &launch->entry;
    byte_buffer index = {0};
    index_encode(&launch->index, &index);
    pthread_mutex_lock(&w->lock);
    if (has_kernel(w, entry->info.kernel) &&
        entry->sites > w->site_counts.items[entry->info.kernel])
        fail(w, "a record has a site number that ws_write_site did not return");
    wst_extent extent = append_blob(w, WST_INDEX, index, 0);
    entry->index_offset = extent.offset;
    entry->index_bytes = extent.bytes;
    catalog_put(&w->catalog, (catalog_entry){ENTRY_LAUNCH, .launch = *entry});
    append_journal(w);
    bool ok = report(w, error);
    pthread_mutex_unlock(&w->lock);
    free(index.items);
    ws_launch_discard(launch);
    return ok;
}

void ws_launch_discard(ws_open_launch *launch) {
    const ws_launch *info = &launch->entry.info;
    for (uint32_t i = 0; i < info->argument_count; i++)
        free((void *)info->arguments[i].name);
    free((void *)info->arguments);
    index_free(&launch->index);
    free(launch);
}
