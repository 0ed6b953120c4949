#include "traces/input.h"

#include "base/scratch_file.h"
#include "base/suggest.h"
#include "traces/import/reader.h"
#include "traces/wst/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

DECLARE_REGISTRY(readers);

enum { TEMPORARY_LEVEL = 1, MAX_FOLDER_DEPTH = 32 };

typedef struct {
    importer im;
    const reader *chosen; // by the user, or NULL
    const char *output;
    int level;
    bool copied; // the input was .wst already
} conversion;

size_t input_format_count(void) {
    return REGISTRY_COUNT(readers);
}

static const reader *reader_at(size_t index) {
    return REGISTRY_ITEM(readers, index);
}

const char *input_format_name(size_t index) {
    return reader_at(index)->name;
}

const char *input_format_summary(size_t index) {
    return reader_at(index)->summary;
}

// "wst" needs no reader.
static bool choose_reader(const input_settings *settings, const reader **chosen, ws_error *error) {
    size_t count = input_format_count(), index = count;
    const char **names = NEW(const char *, count + 1);
    for (size_t i = 0; i <= count; i++)
        names[i] = i < count ? input_format_name(i) : "wst";
    bool known = !settings || !settings->format ||
                 choose_name("input format", settings->format, names, count + 1, &index, error);
    *chosen = index < count ? reader_at(index) : NULL;
    free(names);
    return known;
}

static bool fail_unrecognised(const conversion *c, const char *path, const char *what) {
    char *known = text_copy("wst");
    for (size_t i = 0; i < input_format_count(); i++) {
        char *longer = text_format("%s, %s", known, input_format_name(i));
        free(known);
        known = longer;
    }
    error_set(c->im.error, "%s: %s. The known formats are %s; --input-format names one", path, what,
              known);
    free(known);
    return false;
}

static bool begin_output(conversion *c, const reader *format) {
    c->im.writer = ws_writer_open(c->output, format->name, c->level, c->im.error);
    if (c->im.writer)
        importer_start(&c->im);
    return c->im.writer;
}

static bool end_output(conversion *c, const char *path, bool ok) {
    if (ok && !c->im.launches)
        ok = FAIL(c->im.error, "%s: holds no launch and no access", path);
    importer_finish(&c->im);
    ws_error later;
    return ws_writer_close(c->im.writer, ok ? c->im.error : &later) && ok;
}

static bool copy_wst(conversion *c, source *in) {
    c->copied = true;
    FILE *out = fopen(c->output, "we");
    if (!out)
        return FAIL(in->error, "%s: cannot write: %s", c->output, strerror(errno));
    bool ok = source_save(in, out);
    if (fclose(out) != 0 && ok)
        return FAIL(in->error, "%s: cannot write: %s", c->output, strerror(errno));
    return ok;
}

static const reader *recognise(source *in) {
    source as_text = *in;
    source_start_text(&as_text);
    for (int loose = 0; loose < 2; loose++)
        for (size_t i = 0; i < input_format_count(); i++) {
            const reader *format = reader_at(i);
            if (format->is_loose == loose && format->recognises(format->is_binary ? in : &as_text))
                return format;
        }
    return NULL;
}

static bool convert_path(conversion *c, const char *path, int depth);

static bool convert_tar(conversion *c, source *in) {
    const volume *outer = c->im.files;
    if (outer->spool)
        return SOURCE_FAIL(in, "is a tar file within a tar file: unpack the outer one");
    volume inner = {.bar = outer->bar};
    c->im.files = &inner;
    bool ok = volume_open_tar(&inner, in);
    if (ok && !inner.members.count)
        ok = SOURCE_FAIL(in, "the tar file holds no files");
    ok = ok && convert_path(c, in->name, 0);
    c->im.files = outer;
    volume_close(&inner);
    return ok;
}

static bool convert_file(conversion *c, source *in) {
    if (in->next == in->end)
        return SOURCE_FAIL(in, "is empty");
    if (starts_with(in->next, "PK\3\4") || starts_with(in->next, "BZh91AY"))
        return SOURCE_FAIL(in, "is a zip, spreadsheet or bzip2 file: unpack it, or save it as CSV");
    if (strncmp(in->next, WST_SIGNATURE, sizeof(uint32_t)) == 0)
        return copy_wst(c, in);
    if (starts_with(in->next, "\211HDF"))
        return SOURCE_FAIL(in, "is an HDF5 file, such as saved results, and not a trace");
    if (volume_recognises_tar(in))
        return convert_tar(c, in);
    const reader *format = c->chosen ? c->chosen : recognise(in);
    if ((!format || !format->is_binary) &&
        (starts_with(in->next, "\xff\xfe") || starts_with(in->next, "\xfe\xff")))
        return SOURCE_FAIL(in, "is UTF-16 text: save it as UTF-8");
    if (!format)
        return fail_unrecognised(c, in->name, "is not a trace of a known format");
    if (!format->is_binary)
        source_start_text(in);
    return begin_output(c, format) &&
           end_output(c, in->name, format->read(&c->im, in) && !in->failed);
}

// Where to look when a folder is no trace itself: its only entry, or the tracers' usual "traces".
static const char *way_down(const text_list *names) {
    for (size_t i = 0; i < names->count; i++)
        if (names->count == 1 || strcmp(names->items[i], "traces") == 0)
            return names->items[i];
    return NULL;
}

static bool convert_folder(conversion *c, const char *path, const text_list *names, int depth) {
    for (size_t i = 0; i < input_format_count(); i++) {
        const reader *format = reader_at(i);
        if ((!c->chosen || c->chosen == format) && format->recognises_folder &&
            format->recognises_folder(names))
            return begin_output(c, format) &&
                   end_output(c, path, format->read_folder(&c->im, path, names));
    }
    if (!way_down(names) || depth == MAX_FOLDER_DEPTH)
        return fail_unrecognised(c, path,
                                 names->count ? "its files do not make up one trace: name the file "
                                                "or the folder to read"
                                              : "the folder is empty");
    char *below = path_join(path, way_down(names));
    bool ok = convert_path(c, below, depth + 1);
    free(below);
    return ok;
}

static bool convert_path(conversion *c, const char *path, int depth) {
    const volume *files = c->im.files;
    uint64_t bytes;
    volume_has_file(files, path, &bytes);
    volume_expect(files, bytes);
    if (volume_has_folder(files, path)) {
        text_list names = {0};
        bool ok =
            volume_list(files, path, &names, c->im.error) && convert_folder(c, path, &names, depth);
        text_list_free(&names);
        return ok;
    }
    source *in = volume_open(files, path, c->im.error);
    bool ok = in && convert_file(c, in);
    source_close(in);
    return ok;
}

static bool convert(conversion *c, const char *path) {
    if (!choose_reader(c->im.settings, &c->chosen, c->im.error))
        return false;
    progress bar;
    volume disk = {.bar = &bar, .output = c->im.settings->output};
    c->im.files = &disk;
    progress_start(&bar, "Reading", 0);
    bool ok = convert_path(c, path, 0);
    progress_finish(&bar);
    c->im.files = NULL;
    return ok;
}

typedef trace *trace_opener(const char *path, ws_error *error);

static trace *convert_and_open(conversion *c, const char *path, trace_opener *opener) {
    static const input_settings defaults;
    if (!c->im.settings)
        c->im.settings = &defaults;
    if (!convert(c, path))
        return NULL;
    const char *name = strcmp(path, "-") ? path : STANDARD_INPUT_NAME;
    trace *t = opener(c->output, c->im.error);
    if (!t) {
        error_rename(c->im.error, c->output, name);
        return NULL;
    }
    free(t->name);
    t->name = text_copy(name);
    return t;
}

trace *input_import(const char *path, const input_settings *settings, const char *output, int level,
                    ws_error *error) {
    conversion c = {.im = {.settings = settings, .error = error}, .output = output, .level = level};
    trace *t = convert_and_open(&c, path, trace_open);
    if (!t || !c.copied || trace_verify(t, error))
        return t;
    trace_close(t);
    return NULL;
}

static bool is_plain_wst(const char *path) {
    uint64_t bytes;
    if (strcmp(path, "-") == 0 || !volume_has_file(&(volume){0}, path, &bytes) || !bytes)
        return false;
    char start[TRACE_SIGNATURE_BYTES];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t got = read(descriptor, start, sizeof start);
    close(descriptor);
    return got > 0 && trace_has_signature(start, (size_t)got);
}

static trace *open_with(trace_opener *opener, const char *path, const input_settings *settings,
                        ws_error *error) {
    const reader *unused;
    if (is_plain_wst(path))
        return choose_reader(settings, &unused, error) ? opener(path, error) : NULL;
    FILE *spool = spool_create(error);
    if (!spool)
        return NULL;
    char *copy = text_format("/proc/self/fd/%d", fileno(spool));
    conversion c = {
        .im = {.settings = settings, .error = error}, .output = copy, .level = TEMPORARY_LEVEL};
    trace *t = convert_and_open(&c, path, opener);
    if (!t)
        error_rename(error, copy, "the temporary file in TMPDIR");
    free(copy);
    fclose(spool);
    return t;
}

trace *input_open(const char *path, const input_settings *settings, ws_error *error) {
    return open_with(trace_open, path, settings, error);
}

trace *input_salvage(const char *path, const input_settings *settings, ws_error *error) {
    return open_with(trace_salvage, path, settings, error);
}
