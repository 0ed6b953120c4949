#include "traces/import/volume.h"

#include "base/scratch_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TAR_MAGIC_AT = 257, TAR_HEADER_BYTES = 512, MAX_MEMBERS = 1 << 22 };

bool volume_recognises_tar(const source *in) {
    return in->end - in->next >= TAR_HEADER_BYTES &&
           (memcmp(in->next + TAR_MAGIC_AT, "ustar", 6) == 0 ||
            memcmp(in->next + TAR_MAGIC_AT, "ustar  ", 8) == 0);
}

static la_ssize_t supply_tar(struct archive *archive, void *context, const void **block) {
    (void)archive;
    source *in = context;
    if (in->next == in->end && !source_refill(in))
        return in->failed ? -1 : 0;
    *block = in->next;
    la_ssize_t bytes = in->end - in->next;
    in->next = in->end;
    return bytes;
}

static int by_path(const void *a, const void *b) {
    const volume_member *x = a, *y = b;
    int order = strcmp(x->path, y->path);
    return order ? order : ORDER_OF(y->offset, x->offset); // a later copy replaces an earlier one
}

static bool spool_members(volume *v, struct archive *tar, source *in) {
    struct archive_entry *entry;
    uint64_t offset = 0;
    int status;
    while ((status = archive_read_next_header(tar, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        const char *name = archive_entry_pathname(entry);
        if (archive_entry_filetype(entry) != AE_IFREG || !name)
            continue;
        if (v->members.count == MAX_MEMBERS)
            return SOURCE_FAIL(in, "holds more than the limit of %d files", MAX_MEMBERS);
        if (archive_read_data_into_fd(tar, fileno(v->spool)) != ARCHIVE_OK)
            return SOURCE_FAIL(in, "cannot unpack %s to a temporary file: %s", name,
                               archive_error_string(tar));
        uint64_t end = (uint64_t)lseek(fileno(v->spool), 0, SEEK_CUR);
        VECTOR_PUSH(v->members, (volume_member){path_join(in->name, name + strspn(name, "/")),
                                                offset, end - offset});
        offset = end;
    }
    return status == ARCHIVE_EOF ||
           SOURCE_FAIL(in, "the tar file is cut or damaged after %zu files (%s)", v->members.count,
                       archive_error_string(tar));
}

bool volume_open_tar(volume *v, source *in) {
    if (!(v->spool = spool_create(in->error)))
        return false;
    struct archive *tar = archive_read_new();
    archive_read_support_format_tar(tar);
    if (archive_read_open(tar, in, NULL, supply_tar, NULL) == ARCHIVE_OK)
        spool_members(v, tar, in);
    else
        source_set_error(in, "the tar file is damaged (%s)", archive_error_string(tar));
    archive_read_free(tar);
    VECTOR_SORT(v->members, by_path);
    // The compressor's checksum comes after the end of the archive.
    do
        in->next = in->end;
    while (source_refill(in));
    return !in->failed;
}

void volume_close(volume *v) {
    for (size_t i = 0; i < v->members.count; i++)
        free(v->members.items[i].path);
    free(v->members.items);
    if (v->spool)
        fclose(v->spool);
}

void volume_expect(const volume *v, uint64_t bytes) {
    v->bar->total = bytes;
    v->bar->done = 0;
}

static size_t first_member_from(const volume *v, const char *path) {
    size_t low = 0, high = v->members.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(v->members.items[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const volume_member *find_member(const volume *v, const char *path) {
    size_t i = first_member_from(v, path);
    bool found = i < v->members.count && strcmp(v->members.items[i].path, path) == 0;
    return found ? &v->members.items[i] : NULL;
}

// Sets errno on failure.
static file_span open_span(const volume *v, const char *path) {
    if (v->spool) {
        const volume_member *member = find_member(v, path);
        errno = ENOENT;
        return member ? (file_span){dup(fileno(v->spool)), true, member->offset, member->bytes}
                      : (file_span){.descriptor = -1};
    }
    if (strcmp(path, "-") == 0)
        return (file_span){.descriptor = dup(STDIN_FILENO)};
    file_span span = {.descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    struct stat status;
    if (span.descriptor >= 0 && fstat(span.descriptor, &status) == 0 && S_ISREG(status.st_mode))
        span = (file_span){span.descriptor, true, 0, (uint64_t)status.st_size};
    return span;
}

source *volume_open(const volume *v, const char *path, ws_error *error) {
    if (v->output && !v->spool && path_is_same_file(v->output, path)) {
        error_set(error, "%s is part of the input, and would be lost: write to another file",
                  v->output);
        return NULL;
    }
    file_span span = open_span(v, path);
    if (span.descriptor >= 0)
        return source_open(span, strcmp(path, "-") ? path : STANDARD_INPUT_NAME, v->bar, error);
    error_set(error, "%s: cannot open: %s", path, strerror(errno));
    return NULL;
}

bool volume_has_file(const volume *v, const char *path, uint64_t *bytes) {
    if (v->spool) {
        const volume_member *member = find_member(v, path);
        *bytes = member ? member->bytes : 0;
        return member;
    }
    struct stat status;
    bool found = stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
    *bytes = found && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    return found;
}

bool volume_has_folder(const volume *v, const char *path) {
    struct stat status;
    if (!v->spool)
        return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    char *prefix = path_join(path, "");
    size_t i = first_member_from(v, prefix);
    bool found = i < v->members.count && starts_with(v->members.items[i].path, prefix);
    free(prefix);
    return found;
}

static void add_name(text_list *names, const char *name, size_t length) {
    const char *last = names->count ? names->items[names->count - 1] : "";
    if (name[0] != '.' && length && (strlen(last) != length || memcmp(last, name, length) != 0))
        VECTOR_PUSH(*names, text_format("%.*s", (int)length, name));
}

static void list_members(const volume *v, const char *folder, text_list *names) {
    char *prefix = path_join(folder, "");
    size_t length = strlen(prefix);
    for (size_t i = first_member_from(v, prefix); i < v->members.count; i++) {
        const char *path = v->members.items[i].path;
        if (!starts_with(path, prefix))
            break;
        add_name(names, path + length, strcspn(path + length, "/"));
    }
    free(prefix);
}

static int by_natural_order(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

bool volume_list(const volume *v, const char *folder, text_list *names, ws_error *error) {
    if (v->spool) {
        list_members(v, folder, names);
    } else {
        DIR *listing = opendir(folder);
        if (!listing)
            return FAIL(error, "%s: cannot open: %s", folder, strerror(errno));
        for (const struct dirent *entry; (entry = readdir(listing));)
            add_name(names, entry->d_name, strlen(entry->d_name));
        closedir(listing);
    }
    VECTOR_SORT(*names, by_natural_order);
    return true;
}

char *volume_find(const volume *v, const char *stem, uint64_t *bytes) {
    static const char *const suffixes[] = {"", ".xz", ".gz", ".zst"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *path = text_format("%s%s", stem, suffixes[i]);
        if (volume_has_file(v, path, bytes))
            return path;
        free(path);
    }
    return NULL;
}
