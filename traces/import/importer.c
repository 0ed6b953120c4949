#include "traces/import/importer.h"

#include "base/hash.h"
#include "base/text.h"

#include <inttypes.h>

enum { MAX_TALLIES = 64 };

static khint_t hash_text(const char *text) {
    return text ? kh_str_hash_func(text) : 0;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static khint_t hash_shape(const ws_site *site) {
    uint64_t form = site->hints << 16 | site->width << 4 | site->kind << 2 | site->space;
    return hash_number(site->pc + (form << 24) + ((uint64_t)site->line << 40)) +
           hash_text(site->opcode) + hash_text(site->file);
}

static bool same_shape(const ws_site *a, const ws_site *b) {
    return a->pc == b->pc && a->kind == b->kind && a->space == b->space && a->width == b->width &&
           a->hints == b->hints && a->line == b->line && same_text(a->opcode, b->opcode) &&
           same_text(a->file, b->file);
}

HASH_MAP(shapes, const ws_site *, uint32_t, hash_shape, same_shape) // NOLINT

typedef struct {
    char *what;
    uint64_t count;
} tally;

// Kernel and site numbers are stored one too high, so that 0 is a key that is new.
struct importer_tables {
    text_map *kernels, *notes, *texts;
    number_map *sites;
    khash_t(shapes) * shape_numbers;
    VECTOR(ws_site *) shapes;
    VECTOR(tally) tallies;
};

void importer_start(importer *im) {
    im->tables = NEW(struct importer_tables, 1);
    im->tables->sites = kh_init(numbers);
    im->tables->kernels = kh_init(texts);
    im->tables->notes = kh_init(texts);
    im->tables->texts = kh_init(texts);
    im->tables->shape_numbers = kh_init(shapes);
}

void importer_finish(importer *im) {
    struct importer_tables *t = im->tables;
    for (size_t i = 0; i < t->tallies.count; i++) {
        const tally *entry = &t->tallies.items[i];
        char *note = text_format("%s: %" PRIu64 ".", entry->what, entry->count);
        ws_write_note(im->writer, WS_WHOLE_TRACE, note);
        free(note);
        free(entry->what);
    }
    free(t->tallies.items);
    kh_destroy(numbers, t->sites);
    text_map_free(t->kernels);
    text_map_free(t->notes);
    text_map_free(t->texts);
    kh_destroy(shapes, t->shape_numbers);
    for (size_t i = 0; i < t->shapes.count; i++)
        free(t->shapes.items[i]);
    free(t->shapes.items);
    free(t);
}

uint32_t importer_kernel(importer *im, const char *name) {
    uint64_t *number = text_map_at(im->tables->kernels, name);
    if (!*number)
        *number = ws_write_kernel(im->writer, name) + UINT64_C(1);
    return (uint32_t)(*number - 1);
}

static const char *intern(importer *im, const char *text) {
    if (!text)
        return NULL;
    text_map *map = im->tables->texts;
    text_map_at(map, text);
    return kh_key(map, kh_get(texts, map, text));
}

uint32_t importer_shape(importer *im, const ws_site *site) {
    struct importer_tables *t = im->tables;
    int is_new;
    khint_t place = kh_put(shapes, t->shape_numbers, site, &is_new);
    if (is_new) {
        ws_site *copy = NEW(ws_site, 1);
        *copy = *site;
        copy->opcode = intern(im, site->opcode);
        copy->file = intern(im, site->file);
        kh_key(t->shape_numbers, place) = copy;
        kh_value(t->shape_numbers, place) = (uint32_t)t->shapes.count;
        VECTOR_PUSH(t->shapes, copy);
    }
    return kh_value(t->shape_numbers, place);
}

uint32_t importer_site_of_shape(importer *im, uint32_t kernel, uint32_t shape) {
    struct importer_tables *t = im->tables;
    uint64_t *number = numbers_at(t->sites, (uint64_t)kernel << 32 | shape);
    if (!*number)
        *number = ws_write_site(im->writer, kernel, t->shapes.items[shape]) + UINT64_C(1);
    return (uint32_t)(*number - 1);
}

uint32_t importer_site(importer *im, uint32_t kernel, const ws_site *site) {
    return importer_site_of_shape(im, kernel, importer_shape(im, site));
}

bool importer_check_sites(const importer *im, source *in) {
    return im->tables->shapes.count <= WS_MAX_SITES ||
           SOURCE_FAIL(in, "the trace has more than the limit of %d different memory instructions",
                       WS_MAX_SITES);
}

void importer_note(importer *im, uint32_t kernel, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *note = text_format_utf8(format, arguments);
    va_end(arguments);
    char *key = text_format("%" PRIu32 " %s", kernel, note);
    if (!(*text_map_at(im->tables->notes, key))++)
        ws_write_note(im->writer, kernel, note);
    free(key);
    free(note);
}

void importer_count(importer *im, const char *what, uint64_t count) {
    struct importer_tables *t = im->tables;
    for (size_t i = 0; i < t->tallies.count; i++)
        if (strcmp(t->tallies.items[i].what, what) == 0) {
            t->tallies.items[i].count += count;
            return;
        }
    if (count)
        VECTOR_PUSH(t->tallies, (tally){text_copy(what), count});
}

void importer_count_unknown(importer *im, const char *opcode) {
    char what[160];
    snprintf(what, sizeof what, "Accesses left out for the unknown opcode %.*s",
             (int)MIN(strcspn(opcode, "."), 64), opcode);
    bool has_room = im->tables->tallies.count < MAX_TALLIES;
    importer_count(im, has_room ? what : "Further accesses left out for unknown opcodes", 1);
}

bool import_launch_begin(importer *im, import_launch *launch, source *in) {
    ws_error error;
    if (!launch_check(&launch->info, &error))
        return SOURCE_FAIL(in, "%s", error.message);
    launch->open = ws_launch_begin(im->writer, &launch->info);
    launch->stream = ws_stream_open(launch->open);
    im->launches++;
    return true;
}

bool import_launch_end(importer *im, import_launch *launch, bool ok) {
    if (!launch->open)
        return ok;
    ws_stream_close(launch->stream);
    if (ok)
        ok = ws_launch_end(launch->open, im->error);
    else
        ws_launch_discard(launch->open);
    launch->open = NULL;
    return ok;
}

bool import_launch_block(const import_launch *launch, const uint64_t xyz[3], uint64_t *block,
                         source *in) {
    const uint32_t *grid = launch->info.grid;
    if (xyz[0] >= grid[0] || xyz[1] >= grid[1] || xyz[2] >= grid[2])
        return SOURCE_FAIL(
            in, "block (%" PRIu64 ",%" PRIu64 ",%" PRIu64 ") is outside the grid (%u,%u,%u)",
            xyz[0], xyz[1], xyz[2], grid[0], grid[1], grid[2]);
    *block = xyz[0] + grid[0] * (xyz[1] + grid[1] * xyz[2]);
    return true;
}
