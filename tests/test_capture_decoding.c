// What the collector works out by itself: the pieces of bulk and tensor copies, and parameter
// names.
#include "tests/support/built_trace.h"
#include "tracer/cuda/collect/copies.h"
#include "tracer/cuda/collect/source.h"

enum { BASE = 0x10000, SPAN = 1 << 15 };

typedef struct {
    uint8_t times_copied[SPAN];
    unsigned records;
} coverage;

static void cover(void *context, uint32_t width, record *pieces) {
    coverage *c = context;
    c->records++;
    FOR_EACH_BIT (lane, pieces->mask) {
        uint64_t start = record_strided_address(pieces, lane) - BASE;
        assert_in_range(start, 0, SPAN - width);
        for (uint32_t i = 0; i < width; i++)
            c->times_copied[start + i]++;
    }
}

static void bulk_copies_are_cut_at_aligned_addresses(void **state) {
    (void)state;
    coverage c = {0};
    expand_bulk_copy(BASE + 496, 1024, cover, &c);
    assert_int_equal(c.records, 3);
    for (int i = 0; i < SPAN; i++)
        assert_int_equal(c.times_copied[i], i >= 496 && i < 1520);
}

// As an H100 sent it: a box of 32 x 8 x 2 in a tensor of 128 x 16 x 4 ints, at another address.
static const uint64_t tensor_map[TENSOR_MAP_WORDS] = {
    BASE, 0, 0x1a0, 0x20, 0x200, 0, 0, 0, 0x7f, 0xf, 0x3, 0, 0, 0x1f000000, 0x107};

static void check_box(int32_t x, int32_t y, int32_t z) {
    uint64_t payload[TENSOR_WORDS] = {[TENSOR_MAP_WORDS] = (uint32_t)x, (uint32_t)y, (uint32_t)z};
    memcpy(payload, tensor_map, sizeof tensor_map);
    coverage c = {0};
    assert_true(expand_tensor_copy(payload, cover, &c));
    for (int i = 0; i < SPAN; i++) {
        int column = i / 4 % 128, row = i / 512 % 16, plane = i / 8192;
        assert_int_equal(c.times_copied[i], column >= x && column < x + 32 && row >= y &&
                                                row < y + 8 && plane >= z && plane < z + 2);
    }
}

static void tensor_copies_cover_their_box_within_the_tensor(void **state) {
    (void)state;
    check_box(64, 5, 1);
    check_box(112, 13, 3);
    check_box(-8, -3, -1);
    check_box(128, 0, 0);
    check_box(0, -8, 0);
}

static void other_tensor_modes_are_refused(void **state) {
    (void)state;
    uint64_t payload[TENSOR_WORDS] = {[TENSOR_WORDS - 1] = 1};
    memcpy(payload, tensor_map, sizeof tensor_map);
    assert_false(expand_tensor_copy(payload, cover, NULL));
}

static void check_names(const char *text, uint32_t line, const char *kernel, const char *expected) {
    text_list names = source_parameter_names(text, line, kernel);
    char *joined = text_copy("");
    for (size_t i = 0; i < names.count; i++) {
        char *longer = text_format("%s%s ", joined, names.items[i] ? names.items[i] : "-");
        free(joined);
        joined = longer;
    }
    assert_string_equal(joined, expected);
    free(joined);
    text_list_free(&names);
}

static void parameter_names_come_from_the_definition(void **state) {
    (void)state;
    check_names("void __launch_bounds__(256, 2) k(float *const __restrict__ a, int n = f(1, 2)) {",
                1, "k", "a n ");
    check_names("void k(int *old);\r\nvoid k (\r\n pair<int, int> *a, // k(b, c)\r\n"
                " const float *, /* , */ int rows[4])\r\n{",
                5, "_Z1kP4pairIiiEPKfPi", "a - rows ");
    check_names("template <class T> __global__ void scale(T *x) {", 1, "_ZN2ns5scaleIfEEvPT_",
                "x ");
    check_names("void rescale(int *x) {", 1, "scale", "");
    check_names("void k(int *cut", 9, "k", "cut ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bulk_copies_are_cut_at_aligned_addresses),
        cmocka_unit_test(tensor_copies_cover_their_box_within_the_tensor),
        cmocka_unit_test(other_tensor_modes_are_refused),
        cmocka_unit_test(parameter_names_come_from_the_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
