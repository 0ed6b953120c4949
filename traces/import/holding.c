#include "traces/import/holding.h"

#include "base/hash.h"
#include "base/scratch_file.h"

#include <errno.h>
#include <zstd.h>

enum { HELD_WORDS = 1 << 20, PLACE_WORDS = sizeof(held_place) / 8, MAX_LAUNCHES = 1 << 21 };
enum { SPOOL_LEVEL = -1 };

struct holding_store {
    number_map *launch_of_key;       // from 1
    VECTOR(held_launch *) in_memory; // the launches with words
    size_t words;
    FILE *spool;
    VECTOR(char) compressed;
    VECTOR(uint64_t) buffer;
};

holding holding_begin(importer *im, source *in) {
    holding h = {.im = im, .in = in, .store = NEW(struct holding_store, 1)};
    h.store->launch_of_key = kh_init(numbers);
    return h;
}

held_launch *holding_launch(holding *h, uint64_t key) {
    uint64_t *number = numbers_at(h->store->launch_of_key, key);
    if (!*number) {
        held_launch *launch = NEW(held_launch, 1);
        *launch = (held_launch){.key = key, .line_number = h->in->line_number};
        VECTOR_PUSH(h->launches, launch);
        *number = h->launches.count;
    }
    if (h->launches.count <= MAX_LAUNCHES)
        return h->launches.items[*number - 1];
    source_set_error(h->in, "the trace has more than this format's limit of %d launches",
                     MAX_LAUNCHES);
    return NULL;
}

static bool spool_failed(holding *h) {
    return SOURCE_FAIL(h->in, "cannot use a temporary file in TMPDIR: %s", strerror(errno));
}

static bool spill(holding *h) {
    struct holding_store *s = h->store;
    ws_error error;
    if (!s->spool && !(s->spool = spool_create(&error)))
        return SOURCE_FAIL(h->in, "%s", error.message);
    for (size_t i = 0; i < s->in_memory.count; i++) {
        held_launch *launch = s->in_memory.items[i];
        size_t words = launch->words.count;
        VECTOR_RESERVE(s->compressed, ZSTD_compressBound(words * sizeof(uint64_t)));
        size_t bytes = ZSTD_compress(s->compressed.items, s->compressed.capacity,
                                     launch->words.items, words * sizeof(uint64_t), SPOOL_LEVEL);
        VECTOR_PUSH(launch->spooled, (held_stretch){(uint64_t)ftello(s->spool), bytes, words});
        if (ZSTD_isError(bytes) || fwrite(s->compressed.items, 1, bytes, s->spool) != bytes)
            return spool_failed(h);
        free(launch->words.items);
        memset(&launch->words, 0, sizeof launch->words);
    }
    s->in_memory.count = s->words = 0;
    return fflush(s->spool) == 0 || spool_failed(h);
}

bool holding_add(holding *h, held_launch *launch, held_place place, const ws_record *full) {
    if (!full->mask)
        return true;
    if (!launch->words.count)
        VECTOR_PUSH(h->store->in_memory, launch);
    for (int i = 0; i < 3; i++)
        launch->extent[i] = MAX(launch->extent[i], place.block[i] + 1);
    launch->warps = MAX(launch->warps, place.warp + 1);
    launch->lanes |= full->mask;
    launch->records++;
    place.line_number = (uint32_t)h->in->line_number;
    union {
        record packed;
        uint64_t room[RECORD_MAX_WORDS];
    } buffer;
    record_pack(full, false, &buffer.packed);
    size_t words = PLACE_WORDS + buffer.packed.words;
    VECTOR_RESERVE(launch->words, words);
    memcpy(mempcpy(launch->words.items + launch->words.count, &place, sizeof place), &buffer,
           buffer.packed.words * sizeof(uint64_t));
    launch->words.count += words;
    h->store->words += words;
    return importer_check_sites(h->im, h->in) && (h->store->words < HELD_WORDS || spill(h));
}

typedef struct {
    holding *holding;
    import_launch launch;
    number_map *labels; // of each block, a bit for each that it uses
    uint32_t most_labels;
} release;

typedef void held_visitor(release *r, const ws_warp *warp, record *packed);

static bool visit_words(release *r, uint64_t *words, size_t count, held_visitor *visit) {
    for (size_t at = 0; at < count;) {
        const held_place *place = (const held_place *)(words + at);
        record *packed = (record *)(words + at + PLACE_WORDS);
        at += PLACE_WORDS + packed->words;
        ws_warp warp = {.warp = place->warp, .sm = place->sm};
        uint64_t xyz[] = {place->block[0], place->block[1], place->block[2]};
        r->holding->in->line_number = place->line_number;
        if (!import_launch_block(&r->launch, xyz, &warp.block, r->holding->in))
            return false;
        visit(r, &warp, packed);
    }
    return true;
}

static bool visit_records(release *r, const held_launch *launch, held_visitor *visit) {
    struct holding_store *s = r->holding->store;
    for (size_t i = 0; i < launch->spooled.count; i++) {
        held_stretch stretch = launch->spooled.items[i];
        VECTOR_RESERVE(s->buffer, stretch.words);
        if (fseeko(s->spool, (off_t)stretch.offset, SEEK_SET) != 0 ||
            fread(s->compressed.items, 1, stretch.bytes, s->spool) != stretch.bytes ||
            ZSTD_isError(ZSTD_decompress(s->buffer.items, stretch.words * sizeof(uint64_t),
                                         s->compressed.items, stretch.bytes)))
            return spool_failed(r->holding);
        if (!visit_words(r, s->buffer.items, stretch.words, visit))
            return false;
    }
    return visit_words(r, launch->words.items, launch->words.count, visit);
}

static void note_label(release *r, const ws_warp *warp, record *packed) {
    (void)packed;
    uint64_t *labels = numbers_at(r->labels, warp->block);
    *labels |= UINT64_C(1) << warp->warp;
    r->most_labels = MAX(r->most_labels, (uint32_t)__builtin_popcountll(*labels));
}

// A block that was moved while it ran has more labels than warps, and some must share.
static uint32_t rank_of_label(const release *r, const ws_warp *warp) {
    uint64_t labels = *numbers_at(r->labels, warp->block);
    uint32_t rank = (uint32_t)__builtin_popcountll(labels & ((UINT64_C(1) << warp->warp) - 1));
    return rank % launch_block_warps(&r->launch.info);
}

// The record's last visit, so its shape can give way to its site in place.
static void write_record(release *r, const ws_warp *warp, record *packed) {
    packed->site = importer_site_of_shape(r->holding->im, r->launch.info.kernel, packed->site);
    ws_warp ranked = *warp;
    if (r->holding->warps_are_labels)
        ranked.warp = rank_of_label(r, warp);
    stream_write_packed(r->launch.stream, &ranked, packed);
}

static bool settle_sizes(release *r, const held_launch *launch) {
    ws_launch *info = &r->launch.info;
    if (!info->grid[0])
        for (int i = 0; i < 3; i++)
            info->grid[i] = MAX(launch->extent[i], 1);
    uint32_t warps = launch->warps;
    if (r->holding->warps_are_labels) {
        if (!visit_records(r, launch, note_label))
            return false;
        warps = r->most_labels;
    }
    if (!info->block[0]) {
        info->block[0] = warps <= 1 && launch->lanes <= 1 ? 1 : warps * WS_LANES;
        info->block[1] = info->block[2] = 1;
    }
    return true;
}

static bool write_launch(holding *h, const held_launch *launch) {
    release r = {.holding = h, .launch.info = launch->info, .labels = kh_init(numbers)};
    r.launch.info.kernel = importer_kernel(h->im, launch->kernel ? launch->kernel : "unnamed");
    h->in->line_number = launch->line_number;
    h->in->unterminated = false;
    bool ok = settle_sizes(&r, launch) && import_launch_begin(h->im, &r.launch, h->in) &&
              visit_records(&r, launch, write_record);
    kh_destroy(numbers, r.labels);
    return import_launch_end(h->im, &r.launch, ok);
}

static int by_key(const void *a, const void *b) {
    return ORDER_OF((*(held_launch *const *)a)->key, (*(held_launch *const *)b)->key);
}

bool holding_end(holding *h) {
    bool ok = !h->in->failed;
    VECTOR_SORT(h->launches, by_key);
    for (size_t i = 0; i < h->launches.count; i++) {
        held_launch *launch = h->launches.items[i];
        ok = ok && write_launch(h, launch);
        free(launch->kernel);
        free(launch->words.items);
        free(launch->spooled.items);
        free(launch);
    }
    free(h->launches.items);
    kh_destroy(numbers, h->store->launch_of_key);
    if (h->store->spool)
        fclose(h->store->spool);
    free(h->store->in_memory.items);
    free(h->store->compressed.items);
    free(h->store->buffer.items);
    free(h->store);
    return ok;
}
