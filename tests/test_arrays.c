#include "analyzer/footprint/arrays.h"
#include "tests/support/built_trace.h"

static const ws_site loads[] = {{.pc = 0x10, .width = 4}, {.pc = 0x20, .width = 4}};

static void add_event(built_trace *b, ws_event_kind kind, uint64_t address, uint64_t bytes,
                      const char *name) {
    ws_write_event(b->writer, &(ws_event){kind, 0, address, bytes, 0, name});
}

static void add_launch(built_trace *b, uint32_t context, const ws_argument *arguments,
                       uint32_t count) {
    build_launch(b, &(ws_launch){.context = context,
                                 .grid = {1, 1, 1},
                                 .block = {32, 1, 1},
                                 .argument_count = count,
                                 .arguments = arguments});
}

typedef struct {
    size_t launch;
    uint64_t address;
    const char *name;
} expectation;

static void check_names(built_trace *b, const expectation *expected, size_t count) {
    ws_error error;
    trace *t = build_finish(b);
    array_catalog *catalog = array_catalog_open(t, &error);
    assert_ok(catalog, error);
    array_map map = {0};
    for (const expectation *e = expected; e < expected + count; e++) {
        array_map_of_launch(catalog, e->launch, &map);
        uint32_t array = array_at(&map, e->address, &(array_range){0});
        assert_string_equal(array_name(catalog, array), e->name);
        assert_int_equal(array_named(catalog, e->name), array);
    }
    free(map.items);
    array_catalog_close(catalog);
    trace_close(t);
}

static void names_stay_with_the_memory(void **state) {
    (void)state;
    built_trace b = build_trace();
    build_kernel(&b, "k", loads, COUNT_OF(loads));
    add_event(&b, WS_ALLOCATE, 0x1000, 0x1000, NULL);
    add_event(&b, WS_ALLOCATE, 0x3000, 0x100, "table");
    add_launch(&b, 0, (ws_argument[]){{0, 0x1400, "x"}, {1, 0x1800, "y"}, {2, 0x1c00, NULL}}, 3);
    add_launch(&b, 0, (ws_argument[]){{0, 0x1800, "x"}, {1, 0x1400, "y"}, {2, 0x3000, "z"}}, 3);
    add_event(&b, WS_FREE, 0x1000, 0, NULL);
    add_event(&b, WS_ALLOCATE, 0x1400, 0x100, NULL);
    add_launch(&b, 0, (ws_argument[]){{0, 0x1400, "x"}}, 1);
    add_launch(&b, 1, NULL, 0);
    const expectation expected[] = {
        {0, 0x0fff, "(other)"}, {0, 0x13ff, "alloc1"},  {0, 0x17ff, "x"},
        {0, 0x1800, "y"},       {0, 0x2000, "(other)"}, {0, 0x1fff, "alloc1.launch1.arg2"},
        {1, 0x1400, "x"},       {1, 0x1fff, "y"},       {1, 0x3000, "table"},
        {2, 0x1800, "(other)"}, {3, 0x1400, "(other)"}, {0, 0x1400, "x"},
        {2, 0x1400, "x#2"},
    };
    check_names(&b, expected, COUNT_OF(expected));
}

static void copies_and_addresses_stand_in_for_allocations(void **state) {
    (void)state;
    built_trace b = build_trace();
    build_kernel(&b, "k", loads, COUNT_OF(loads));
    add_event(&b, WS_COPY_TO_DEVICE, 0x1000, 0x200, NULL);
    add_event(&b, WS_COPY_TO_DEVICE, 0x1200, 0x80, NULL);
    add_launch(&b, 0, NULL, 0);
    build_strided(&b, 0, 0, 0, UINT32_MAX, 0x1200, 4);
    build_strided(&b, 0, 0, 1, UINT32_MAX, 0x5000, 32);
    add_launch(&b, 0, NULL, 0);
    build_strided(&b, 0, 0, 0, UINT32_MAX, 0x5300, 32);
    build_strided(&b, 0, 0, 1, 1, 0x9000, 0);
    const expectation expected[] = {
        {0, 0x11ff, "copy1"},   {0, 0x1200, "copy2"},   {0, 0x5000, "region1"},
        {1, 0x56e0, "region1"}, {1, 0x9000, "region2"}, {1, 0x8000, "(other)"},
    };
    check_names(&b, expected, COUNT_OF(expected));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_stay_with_the_memory),
        cmocka_unit_test(copies_and_addresses_stand_in_for_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
