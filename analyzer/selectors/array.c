#include "analyzer/footprint/arrays.h"
#include "analyzer/footprint/footprint.h"
#include "analyzer/selectors/pc_selection.h"
#include "base/suggest.h"

typedef struct {
    const pc_survey *survey;
    array_catalog *catalog;
    uint32_t array;
    pc_marks marks;
    const ws_launch *launch;
    array_map map;
    array_range range; // of the array in this launch; empty if it does not exist then
} array_search;

static void before_launch(void *context, size_t launch) {
    array_search *s = context;
    s->launch = &s->survey->trace->launches.items[launch].info;
    array_map_of_launch(s->catalog, launch, &s->map);
    s->range = array_range_of(&s->map, s->array);
}

static void on_request(void *context, int thread, const scanned_request *q) {
    (void)thread;
    array_search *s = context;
    bool *mark = &s->marks[s->launch->kernel][q->site_number];
    for (uint32_t i = 0; i < q->line_count && !__atomic_load_n(mark, __ATOMIC_RELAXED); i++) {
        uint64_t address = part_address(s->survey->layout, s->launch, q->lines[i]);
        if (address < s->range.begin)
            address = address_from(s->survey->layout, s->launch, q->lines[i], s->range.begin);
        if (address < s->range.end)
            __atomic_store_n(mark, true, __ATOMIC_RELAXED);
    }
}

static bool fail_unknown_array(const array_catalog *catalog, const char *name, ws_error *error) {
    const char **names = NEW(const char *, array_count(catalog));
    for (uint32_t array = 1; array < array_count(catalog); array++)
        names[array - 1] = array_name(catalog, array);
    fail_unknown(error, "array", name, names, array_count(catalog) - 1);
    free(names);
    return false;
}

static bool select_array(pc_survey *survey, const char *argument, pc_marks marks, ws_error *error) {
    array_search s = {survey, array_catalog_open(survey->trace, error), .marks = marks};
    if (!s.catalog)
        return false;
    s.array = array_named(s.catalog, argument);
    footprint_job job = {OF_NOTHING, .before_launch = before_launch, .on_request = on_request,
                         .context = &s};
    bool ok = s.array == NO_ARRAY ? fail_unknown_array(s.catalog, argument, error)
                                  : footprint_scan(survey, &job, error);
    free(s.map.items);
    array_catalog_close(s.catalog);
    return ok;
}

static const pc_selector array = {
    .description = {.name = "array",
                    .summary =
                        "Loads that read any of this array, named as by `analyze --by array`"},
    .argument = "NAME",
    .select = select_array,
};
REGISTER(pc_selectors, array);
