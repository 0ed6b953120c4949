// Accel-Sim traces: a folder, a list of copies and kernel files for one context, or one such file.
#include "traces/readers/accelsim.h"

#include "traces/import/reader.h"

#include <inttypes.h>

typedef struct {
    char *path; // of a kernel file; NULL for an event
    ws_event event;
} list_entry;

typedef struct {
    VECTOR(list_entry) entries;
    size_t kernels;     // that it names, whether they are there or not
    char *first_kernel; // without its suffixes: the raw and the grouped list of a context share it
    uint64_t bytes;
    size_t missing;
    ws_error first_missing;
} kernel_list;

static bool is_list_name(const char *name) {
    return starts_with(name, "kernelslist");
}

static bool is_kernel_name(const char *name) {
    return starts_with(name, "kernel-") && strstr(name, ".trace");
}

static bool is_kernel_line(const char *line) {
    return starts_with(line, "kernel") || strstr(line, ".trace");
}

// What is left of "kernel-12.traceg" must not pass for a foreign line, or for kernel 1.
static bool is_start_of_entry(const char *line) {
    return *line && !strstr(line, ".trace") &&
           (starts_with(line, "kernel") || starts_with("kernel", line) ||
            starts_with("MemcpyHtoD", line));
}

static char *kernel_stem(const char *path) {
    const char *suffix = strstr(basename(path), ".trace");
    return text_format("%.*s", (int)(suffix ? (size_t)(suffix - path) : strlen(path)), path);
}

// People compress, group and delete kernel files without updating the list.
static char *find_kernel_file(const volume *files, const char *path, uint64_t *bytes) {
    static const char *const forms[] = {".traceg", ".tracez", ".trace"};
    char *found = volume_find(files, path, bytes), *stem = kernel_stem(path);
    for (size_t i = 0; !found && i < COUNT_OF(forms); i++) {
        char *other = text_format("%s%s", stem, forms[i]);
        found = volume_find(files, other, bytes);
        free(other);
    }
    free(stem);
    return found;
}

static void add_kernel(importer *im, kernel_list *list, const char *path, const source *named_by) {
    uint64_t bytes = 0;
    char *found = find_kernel_file(im->files, path, &bytes);
    if (!list->kernels++)
        list->first_kernel = kernel_stem(path);
    list->bytes += bytes;
    if (found)
        VECTOR_PUSH(list->entries, (list_entry){.path = found});
    else if (!list->missing++ && named_by)
        error_set(&list->first_missing, "%s:%" PRIu64 ": the kernel file %s is missing",
                  named_by->name, named_by->line_number, path);
}

static bool add_event(kernel_list *list, ws_event_kind kind, const char *at, source *in) {
    ws_event event = {.kind = kind};
    if (!scan_literal(&at, ",") || !scan_hex(&at, &event.address) || !scan_literal(&at, ",") ||
        !scan_decimal(&at, &event.bytes) || event.bytes > UINT64_MAX - event.address)
        return SOURCE_FAIL(in,
                           "expected an address and a size, as in MemcpyHtoD,0x7f3a10000000,4096");
    VECTOR_PUSH(list->entries, (list_entry){.event = event});
    return true;
}

static bool parse_list(importer *im, source *in, kernel_list *list) {
    char *folder = path_folder(in->name);
    for (const char *line; !in->failed && (line = source_line(in));) {
        while (in->line_end > line && is_blank(in->line_end[-1]))
            *--in->line_end = '\0';
        line = skip_blanks(line);
        if (scan_literal(&line, "MemcpyHtoD")) {
            add_event(list, WS_COPY_TO_DEVICE, line, in);
        } else if (scan_literal(&line, "cudaMalloc")) {
            add_event(list, WS_ALLOCATE, line, in);
        } else if (in->unterminated && is_start_of_entry(line)) {
            source_set_error(in, "expected a whole copy, or the name of a kernel file");
        } else if (*line != '#' && is_kernel_line(line)) {
            char *path = *line == '/' ? text_copy(line) : path_join(folder, line);
            add_kernel(im, list, path, in);
            free(path);
        }
    }
    free(folder);
    return !in->failed;
}

static void list_free(kernel_list *list) {
    for (size_t i = 0; i < list->entries.count; i++)
        free(list->entries.items[i].path);
    free(list->entries.items);
    free(list->first_kernel);
}

static bool check_missing(importer *im, const kernel_list *list) {
    if (list->missing && list->missing == list->kernels)
        return FAIL(im->error, "%s, as is every other that the list names (%zu in all)",
                    list->first_missing.message, list->missing);
    if (list->missing && !im->settings->skip_missing)
        return FAIL(im->error,
                    "%s (%zu of %zu are). To go on with the launches that are there, add "
                    "--skip-missing, or name one kernel file as the input",
                    list->first_missing.message, list->missing, list->kernels);
    importer_count(im, "Launches left out, and not numbered, as their kernel files are missing",
                   list->missing);
    return true;
}

static bool follow_list(importer *im, const kernel_list *list, instruction_cache *cache,
                        uint32_t context) {
    bool ok = true;
    for (size_t i = 0; ok && i < list->entries.count; i++) {
        list_entry entry = list->entries.items[i];
        if (!entry.path) {
            entry.event.context = context;
            ws_write_event(im->writer, &entry.event);
            continue;
        }
        source *in = volume_open(im->files, entry.path, im->error);
        if (in)
            source_start_text(in);
        ok = in && accelsim_read_kernel(im, in, cache, context);
        source_close(in);
    }
    return ok;
}

// Each list is a context.
static bool follow_lists(importer *im, const char *name, const kernel_list *lists, size_t count) {
    if (!count || !lists[0].kernels)
        return FAIL(im->error, "%s: the list has no kernels", name);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (!check_missing(im, &lists[i]))
            return false;
        bytes += lists[i].bytes;
    }
    volume_expect(im->files, bytes);
    if (count > 1)
        importer_note(im, WS_WHOLE_TRACE,
                      "The trace has %zu contexts and no order between them: they run one after "
                      "another.",
                      count);
    instruction_cache *cache = instruction_cache_new();
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = follow_list(im, &lists[i], cache, i);
    free(cache);
    return ok;
}

static bool recognises(const source *in) {
    const char *at = skip_space(in->next);
    char first[256];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(at, "\n"), at);
    return accelsim_is_kernel_file(in) || starts_with(at, "MemcpyHtoD,") ||
           starts_with(at, "cudaMalloc,") || is_list_name(basename(in->name)) ||
           (is_kernel_name(basename(first)) && !strchr(first, ','));
}

static bool read_file(importer *im, source *in) {
    if (accelsim_is_kernel_file(in)) {
        instruction_cache *cache = instruction_cache_new();
        bool ok = accelsim_read_kernel(im, in, cache, 0);
        free(cache);
        return ok;
    }
    kernel_list list = {0};
    bool ok = parse_list(im, in, &list) && follow_lists(im, in->name, &list, 1);
    list_free(&list);
    return ok;
}

static bool recognises_folder(const text_list *names) {
    for (size_t i = 0; i < names->count; i++)
        if (is_list_name(names->items[i]) || is_kernel_name(names->items[i]))
            return true;
    return false;
}

typedef VECTOR(kernel_list) list_set;

// Of two lists of one context, keeps the longer, and else the grouped, which is quicker to read.
static void keep_best(list_set *lists, kernel_list *list, bool grouped) {
    for (size_t i = 0; list->kernels && i < lists->count; i++) {
        kernel_list rival = lists->items[i];
        if (strcmp(rival.first_kernel, list->first_kernel) != 0)
            continue;
        if (list->kernels + grouped > rival.kernels) {
            lists->items[i] = *list;
            *list = rival;
        }
        list_free(list);
        return;
    }
    if (list->kernels)
        VECTOR_PUSH(*lists, *list);
    else
        list_free(list);
}

static bool add_list(importer *im, list_set *lists, const char *path) {
    source *in = volume_open(im->files, path, im->error);
    if (!in)
        return false;
    source_start_text(in);
    kernel_list list = {0};
    bool ok = parse_list(im, in, &list);
    keep_best(lists, &list, strstr(basename(path), ".g"));
    source_close(in);
    return ok;
}

static void list_by_name(importer *im, list_set *lists, const char *folder,
                         const text_list *names) {
    kernel_list list = {0};
    char *previous = text_copy("");
    for (size_t i = 0; i < names->count; i++) {
        char *path = path_join(folder, names->items[i]), *stem = kernel_stem(path);
        if (is_kernel_name(names->items[i]) && strcmp(stem, previous) != 0)
            add_kernel(im, &list, path, NULL);
        free(path);
        free(previous);
        previous = stem;
    }
    free(previous);
    keep_best(lists, &list, false);
    importer_note(im, WS_WHOLE_TRACE,
                  "There is no kernelslist: the kernel files run in the order of their numbers, in "
                  "one context, and copies from the host are unknown.");
}

static bool read_folder(importer *im, const char *folder, const text_list *names) {
    list_set lists = {0};
    bool ok = true, has_list = false;
    for (size_t i = 0; ok && i < names->count; i++) {
        if (!is_list_name(names->items[i]))
            continue;
        char *path = path_join(folder, names->items[i]);
        has_list = true;
        ok = add_list(im, &lists, path);
        free(path);
    }
    if (!has_list)
        list_by_name(im, &lists, folder, names);
    ok = ok && follow_lists(im, folder, lists.items, lists.count);
    for (size_t i = 0; i < lists.count; i++)
        list_free(&lists.items[i]);
    free(lists.items);
    return ok;
}

static const reader accelsim = {
    .name = "accelsim",
    .summary = "Accel-Sim: a folder, a kernelslist or a kernel file; raw, grouped or .tracez",
    .recognises = recognises,
    .read = read_file,
    .recognises_folder = recognises_folder,
    .read_folder = read_folder,
};
REGISTER(readers, accelsim);
