#include "traces/import/importer.h"

#include "base/text.h"
#include "traces/import/hash_map.h"

#include <inttypes.h>

enum { MAX_TALLIES = 64 };

typedef struct {
    uint32_t kernel;
    ws_site site;
} site_key;

static khint_t hash_text(const char *text) {
    return text ? kh_str_hash_func(text) : 0;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static khint_t hash_site(site_key key) {
    uint64_t shape = key.site.width * 16 + key.site.kind * 4 + key.site.space;
    uint64_t mixed =
        (key.site.pc ^ shape << 24 ^ (uint64_t)key.site.line << 36) + ((uint64_t)key.kernel << 44);
    return hash_number(mixed) + hash_text(key.site.opcode) + hash_text(key.site.file);
}

static bool same_site(site_key a, site_key b) {
    return a.kernel == b.kernel && a.site.pc == b.site.pc && a.site.kind == b.site.kind &&
           a.site.space == b.site.space && a.site.width == b.site.width &&
           a.site.hints == b.site.hints && a.site.line == b.site.line &&
           same_text(a.site.opcode, b.site.opcode) && same_text(a.site.file, b.site.file);
}

HASH_MAP(sites, site_key, uint32_t, hash_site, same_site)     // NOLINT
HASH_MAP(texts, const char *, uint32_t, hash_text, same_text) // NOLINT

typedef struct {
    char *what;
    uint64_t count;
} tally;

struct importer_tables {
    khash_t(sites) * sites;
    khash_t(texts) * kernels, *notes;
    VECTOR(tally) tallies;
    text_list owned; // the keys' texts
};

static const char *own(importer *im, const char *text) {
    if (!text)
        return NULL;
    VECTOR_PUSH(im->tables->owned, text_copy(text));
    return im->tables->owned.items[im->tables->owned.count - 1];
}

void importer_start(importer *im) {
    im->tables = NEW(struct importer_tables, 1);
    im->tables->sites = kh_init(sites);
    im->tables->kernels = kh_init(texts);
    im->tables->notes = kh_init(texts);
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
    kh_destroy(sites, t->sites);
    kh_destroy(texts, t->kernels);
    kh_destroy(texts, t->notes);
    names_free(&t->owned);
    free(t);
}

// The place of `text` in a map, where it is put if it is new.
static khint_t place_of(importer *im, khash_t(texts) * map, const char *text, int *is_new) {
    khint_t place = kh_put(texts, map, text, is_new);
    if (*is_new)
        kh_key(map, place) = own(im, text);
    return place;
}

uint32_t importer_kernel(importer *im, const char *name) {
    int is_new;
    khint_t place = place_of(im, im->tables->kernels, name, &is_new);
    if (is_new)
        kh_value(im->tables->kernels, place) = ws_write_kernel(im->writer, name);
    return kh_value(im->tables->kernels, place);
}

uint32_t importer_site(importer *im, uint32_t kernel, const ws_site *site) {
    khash_t(sites) *sites = im->tables->sites;
    site_key key = {kernel, *site};
    khint_t place = kh_get(sites, sites, key);
    if (place != kh_end(sites))
        return kh_value(sites, place);
    uint32_t number = ws_write_site(im->writer, kernel, site);
    key.site.opcode = own(im, site->opcode);
    key.site.file = own(im, site->file);
    int is_new;
    place = kh_put(sites, sites, key, &is_new);
    return kh_value(sites, place) = number;
}

void importer_note(importer *im, uint32_t kernel, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *note = text_format_utf8(format, arguments);
    va_end(arguments);
    char *key = text_format("%" PRIu32 " %s", kernel, note);
    int is_new;
    place_of(im, im->tables->notes, key, &is_new);
    if (is_new)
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
