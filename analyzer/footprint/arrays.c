#include "analyzer/footprint/arrays.h"

#include "analyzer/footprint/regions.h"
#include "base/hash.h"

#include <inttypes.h>

typedef struct {
    region place;
    uint32_t number; // from 1, in the order of allocation
} allocation;

// Where an array starts.
typedef struct {
    uint64_t allocation, address;
} origin;

#define origin_hash(o) hash_number((o).address + ((o).allocation << 48))
#define origin_equal(a, b) ((a).allocation == (b).allocation && (a).address == (b).address)
HASH_MAP(origins, origin, uint32_t, origin_hash, origin_equal) // NOLINT

// From the least telling to the most.
typedef enum { BY_ALLOCATION, BY_POSITION, BY_NAME } naming;

typedef struct {
    char *name;
    naming named;
} array_entry;

// Allocation n starts with array n; the arrays that start further in come after all of those.
struct array_catalog {
    const trace *t;
    region_list inferred;
    VECTOR(array_entry) arrays;
    khash_t(origins) * inner;
    text_map *name_uses;
    // Memory as it stands before event `next_event`.
    VECTOR(allocation) live;
    size_t next_event;
    uint32_t allocations;
};

// ---- Which allocations are live ----

// The first live allocation that does not precede `place`.
static size_t first_reaching(const array_catalog *c, const region *place) {
    size_t low = 0, high = c->live.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (region_precedes(&c->live.items[middle].place, place))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const allocation *allocation_at(const array_catalog *c, uint32_t context, uint64_t address) {
    region byte = region_at(context, address, 1);
    size_t i = first_reaching(c, &byte);
    return i < c->live.count && !region_precedes(&byte, &c->live.items[i].place) ? &c->live.items[i]
                                                                                 : NULL;
}

// An allocation displaces those that it overlaps: their release was not recorded.
static void apply_event(array_catalog *c, const ws_event *event) {
    if (event->kind != WS_ALLOCATE && event->kind != WS_FREE)
        return;
    size_t added = event->kind == WS_ALLOCATE;
    region place = region_at(event->context, event->address, added ? MAX(event->bytes, 1) : 1);
    size_t first = first_reaching(c, &place), after = first;
    while (after < c->live.count && !region_precedes(&place, &c->live.items[after].place))
        after++;
    VECTOR_RESERVE(c->live, 1);
    memmove(c->live.items + first + added, c->live.items + after,
            (c->live.count - after) * sizeof(allocation));
    c->live.count = c->live.count + added - (after - first);
    if (added)
        c->live.items[first] = (allocation){place, ++c->allocations};
}

static void move_to_launch(array_catalog *c, size_t launch) {
    if (c->inferred.count)
        return;
    const trace_event *events = c->t->events.items;
    uint64_t sequence = c->t->launches.items[launch].sequence;
    if (c->next_event && events[c->next_event - 1].sequence > sequence)
        c->live.count = c->next_event = c->allocations = 0;
    while (c->next_event < c->t->events.count && events[c->next_event].sequence < sequence)
        apply_event(c, &events[c->next_event++].info);
}

// ---- Names ----

static char *numbered_if_repeated(array_catalog *c, const char *name) {
    uint64_t uses = ++*text_map_at(c->name_uses, name);
    return uses == 1 ? text_copy(name) : text_format("%s#%" PRIu64, name, uses);
}

static void add_recorded_allocations(array_catalog *c) {
    for (size_t i = 0; i < c->t->events.count; i++) {
        const ws_event *event = &c->t->events.items[i].info;
        if (event->kind != WS_ALLOCATE)
            continue;
        char *name = event->name ? numbered_if_repeated(c, event->name)
                                 : text_format("alloc%zu", c->arrays.count);
        VECTOR_PUSH(c->arrays, (array_entry){name, event->name ? BY_NAME : BY_ALLOCATION});
    }
}

static void add_inferred_allocations(array_catalog *c) {
    size_t counts[2] = {0};
    for (size_t i = 0; i < c->inferred.count; i++) {
        region place = c->inferred.items[i];
        char *name = text_format("%s%zu", place.copied ? "copy" : "region", ++counts[place.copied]);
        VECTOR_PUSH(c->live, (allocation){place, (uint32_t)c->arrays.count});
        VECTOR_PUSH(c->arrays, (array_entry){name, BY_ALLOCATION});
    }
}

// Adds the array if it is new.
static uint32_t array_starting_at(array_catalog *c, const allocation *within, uint64_t address) {
    if (address == within->place.begin)
        return within->number;
    int is_new;
    khint_t slot = kh_put(origins, c->inner, ((origin){within->number, address}), &is_new);
    if (is_new) {
        kh_value(c->inner, slot) = (uint32_t)c->arrays.count;
        VECTOR_PUSH(c->arrays, (array_entry){NULL, BY_ALLOCATION});
    }
    return kh_value(c->inner, slot);
}

static void name_after_arguments(array_catalog *c, size_t launch) {
    const ws_launch *info = &c->t->launches.items[launch].info;
    move_to_launch(c, launch);
    for (uint32_t i = 0; i < info->argument_count; i++) {
        const ws_argument *argument = &info->arguments[i];
        const allocation *within = allocation_at(c, info->context, argument->address);
        if (!within)
            continue;
        uint32_t array = array_starting_at(c, within, argument->address);
        array_entry *entry = &c->arrays.items[array];
        naming offered = argument->name ? BY_NAME : BY_POSITION;
        if (offered <= entry->named)
            continue;
        free(entry->name);
        entry->named = offered;
        entry->name = argument->name ? numbered_if_repeated(c, argument->name)
                                     : text_format("alloc%u.launch%zu.arg%u", within->number,
                                                   launch + 1, argument->index);
    }
}

array_catalog *array_catalog_open(const trace *t, ws_error *error) {
    array_catalog *c = NEW(array_catalog, 1);
    c->t = t;
    c->inner = kh_init(origins);
    c->name_uses = kh_init(texts);
    VECTOR_PUSH(c->arrays, (array_entry){text_copy("(other)"), BY_NAME});
    add_recorded_allocations(c);
    if (c->arrays.count == 1 && !regions_infer(t, &c->inferred, error)) {
        array_catalog_close(c);
        return NULL;
    }
    add_inferred_allocations(c);
    for (size_t launch = 0; launch < t->launches.count; launch++)
        name_after_arguments(c, launch);
    return c;
}

void array_catalog_close(array_catalog *catalog) {
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->arrays.count; i++)
        free(catalog->arrays.items[i].name);
    free(catalog->arrays.items);
    free(catalog->inferred.items);
    free(catalog->live.items);
    kh_destroy(origins, catalog->inner);
    text_map_free(catalog->name_uses);
    free(catalog);
}

uint32_t array_count(const array_catalog *catalog) {
    return (uint32_t)catalog->arrays.count;
}

const char *array_name(const array_catalog *catalog, uint32_t array) {
    return catalog->arrays.items[array].name;
}

uint32_t array_named(const array_catalog *catalog, const char *name) {
    for (uint32_t array = 0; array < array_count(catalog); array++)
        if (strcmp(array_name(catalog, array), name) == 0)
            return array;
    return NO_ARRAY;
}

// ---- One launch's map ----

static int by_begin(const void *a, const void *b) {
    return ORDER_OF(((const array_range *)a)->begin, ((const array_range *)b)->begin);
}

void array_map_of_launch(array_catalog *catalog, size_t launch, array_map *map) {
    const ws_launch *info = &catalog->t->launches.items[launch].info;
    move_to_launch(catalog, launch);
    map->count = 0;
    for (size_t i = 0; i < catalog->live.count; i++) {
        const allocation *a = &catalog->live.items[i];
        if (a->place.context == info->context)
            VECTOR_PUSH(*map, (array_range){a->place.begin, a->place.end, a->number});
    }
    for (uint32_t i = 0; i < info->argument_count; i++) {
        uint64_t address = info->arguments[i].address;
        const allocation *within = allocation_at(catalog, info->context, address);
        if (within)
            VECTOR_PUSH(*map, (array_range){address, within->place.end,
                                            array_starting_at(catalog, within, address)});
    }
    VECTOR_SORT(*map, by_begin);
    size_t kept = 0;
    for (size_t i = 0; i < map->count; i++) {
        array_range range = map->items[i];
        if (i + 1 < map->count)
            range.end = MIN(range.end, map->items[i + 1].begin);
        if (range.begin < range.end)
            map->items[kept++] = range;
    }
    map->count = kept;
}

array_range array_range_at(const array_map *map, uint64_t address) {
    size_t low = 0, high = map->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (map->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < map->count && map->items[low].begin <= address)
        return map->items[low];
    return (array_range){low ? map->items[low - 1].end : 0,
                         low < map->count ? map->items[low].begin : UINT64_MAX, NO_ARRAY};
}

array_range array_range_of(const array_map *map, uint32_t array) {
    for (size_t i = 0; i < map->count; i++)
        if (map->items[i].array == array)
            return map->items[i];
    return (array_range){0};
}
