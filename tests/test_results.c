// Tables, and each form that they take.
#include "analyzer/hdf5/saved_results.h"
#include "base/demangle.h"
#include "base/number.h"
#include "base/scratch_file.h"
#include "base/suggest.h"
#include "base/text.h"

#include <jansson.h>
#include <setjmp.h>
#include <unistd.h>

#include <cmocka.h>

static const column columns[] = {
    {"kernel", "kernel", "", "Its name", COLUMN_TEXT, COLUMN_KERNEL},
    {"pc", "PC", "", "Where", COLUMN_ADDRESS, 0},
    {"misses", "L1 misses", "sectors", "How many", COLUMN_COUNT, 0},
    {"rate", "rate", "", "How often", COLUMN_RATIO, 0},
    {"mean", "mean", "lines", "How far", COLUMN_REAL, COLUMN_DATA_ONLY},
};

static results *example(const char *second_kernel) {
    results *r = results_new("analyze");
    results_set_trace(r, "run.wst", 0xfedcba9876543210);
    results_set(r, "l1.size", "%d", 1);
    results_set(r, "l1.size", "%d", 32768);
    results_note(r, "Said once.");
    results_note(r, "Said %s.", "once");
    table *t = results_add_table(r, "pcs", "Misses");
    table_add_columns(t, columns, COUNT_OF(columns));
    table_put_text(t, "void scale<float>(float*, int)");
    table_put_count(t, 0x1a0);
    table_put_count(t, 1234567);
    table_put_ratio(t, 1, 3);
    table_put_real(t, -2.5);
    table_put_text(t, second_kernel);
    table_end_row(t);
    table_begin_total(t);
    table_put_blank(t);
    table_put_blank(t);
    table_put_count(t, 1234567);
    table_end_row(t);
    return r;
}

static void write_first_as_csv(const results *r, const table *only, FILE *out) {
    (void)only;
    table_write_csv(r->tables.items[0], out);
}

static char *written(void (*write)(const results *, const table *, FILE *), const results *r) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    write(r, NULL, out);
    fclose(out);
    return text;
}

static void assert_text(char *made, const char *expected) {
    assert_string_equal(made, expected);
    free(made);
}

static void text_is_aligned_and_has_the_total(void **state) {
    (void)state;
    results *r = example("a\033[2J");
    assert_text(written(results_write_text, r), "Misses\n"
                                                "kernel           PC  L1 misses   rate\n"
                                                "------------  -----  ---------  -----\n"
                                                "scale<float>  0x1a0  1,234,567  33.3%\n"
                                                "a?[2J\n"
                                                "------------  -----  ---------  -----\n"
                                                "total                1,234,567\n"
                                                "\n"
                                                "Note: Said once.\n");
    results_free(r);
}

static void long_text_fits_the_page(void **state) {
    (void)state;
    char long_text[600] = {0};
    for (size_t i = 0; i + 1 < sizeof long_text; i++)
        long_text[i] = i % 7 == 6 ? ' ' : 'x';
    results *r = example(long_text);
    table *t = results_add_table(r, "advice", "");
    table_add_column(t, (column){.name = "path", .type = COLUMN_TEXT});
    table_add_column(t, (column){.name = "why", .type = COLUMN_TEXT, .flags = COLUMN_PROSE});
    t->text_rows = 1;
    for (int i = 0; i < 8; i++)
        table_put_text(t, long_text);
    char *text = written(results_write_text, r);
    assert_non_null(strstr(text, "and 3 more: --table advice"));
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
        assert_in_range(text_width(line), 1, 100);
    free(text);
    results_free(r);
}

static void csv_quotes_and_disarms_formulas(void **state) {
    (void)state;
    results *r = example("=cmd|\"x\"");
    assert_text(written(write_first_as_csv, r),
                "kernel,pc,misses,rate,mean\n"
                "\"void scale<float>(float*, int)\",0x1a0,1234567,0.3333333333,-2.5\n"
                "\"'=cmd|\"\"x\"\"\",,,,\n");
    results_free(r);
}

static void json_survives_invalid_utf8(void **state) {
    (void)state;
    results *r = example("é\xff\xed\xa0\x80");
    char *text = written(results_write_json, r);
    json_t *root = json_loads(text, 0, NULL);
    const char *size, *pc, *name;
    json_int_t misses;
    assert_int_equal(json_unpack(root, "{s{ss} s{s{s[{ss sI} {ss sn} !]}}}", "settings", "l1.size",
                                 &size, "tables", "pcs", "rows", "pc", &pc, "misses", &misses,
                                 "kernel", &name, "rate"),
                     0);
    assert_string_equal(size, "32768");
    assert_string_equal(pc, "0x1a0");
    assert_int_equal(misses, 1234567);
    assert_string_equal(name, "é\uFFFD\uFFFD\uFFFD\uFFFD");
    json_decref(root);
    free(text);
    results_free(r);
}

static void sorting_is_stable_and_puts_blanks_last(void **state) {
    (void)state;
    table *t = table_new("t", "");
    table_add_columns(t, columns + 1, 2);
    const uint64_t misses[] = {5, BLANK_COUNT, 9, 5}, order[] = {2, 0, 3, 1};
    for (size_t i = 0; i < 4; i++) {
        table_put_count(t, i);
        table_put_count(t, misses[i]);
    }
    table_sort(t, "misses", true);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(table_count(t, i, "pc"), order[i]);
    assert_true(isnan(table_real(t, 0, "absent")));
    table_free(t);
}

static void assert_loads_as(const char *path, const results *expected) {
    ws_error error = {0};
    results *loaded = results_load(path, &error);
    assert_string_equal(error.message, "");
    free(loaded->tool_version);
    loaded->tool_version = text_copy(expected->tool_version);
    char *json = written(results_write_json, expected);
    assert_text(written(results_write_json, loaded), json);
    free(json);
    results_free(loaded);
}

static void saved_results_load_unchanged(void **state) {
    (void)state;
    ws_error error;
    results *r = example("é");
    table_add_columns(results_add_table(r, "empty", ""), columns, COUNT_OF(columns));
    table *t = results_add_table(r, "chunks", "Several chunks");
    table_add_columns(t, columns, 3);
    for (uint64_t i = 0; i < 2000; i++) {
        table_put_format(t, "%*d", (int)i % 900, 7);
        table_put_count(t, UINT64_MAX - i);
        table_put_count(t, i * i);
    }
    char *path = scratch_file_create(&error);
    assert_true(results_save(r, path, &error));
    assert_loads_as(path, r);
    assert_int_equal(truncate(path, 3000), 0);
    assert_null(results_load(path, &error));
    assert_non_null(strstr(error.message, "cut short"));
    scratch_file_remove(path);
    results_free(r);
}

static void format_version_1_still_loads(void **state) {
    (void)state;
    results *r = example("é");
    assert_loads_as("tests/data/results-v1.h5", r);
    results_free(r);
}

static void a_path_keeps_its_last_part(void **state) {
    (void)state;
    assert_text(text_elide("examples/cuda/pitfalls.cu", 17), "ex.../pitfalls.cu");
    assert_text(text_elide("examples/cuda/pitfalls.cu", 14), "exampl...ls.cu");
    assert_text(text_elide("examples/cuda/bfs/a.cu", 17), "example...fs/a.cu");
    assert_text(text_elide("share = part/everything;", 17), "share =...ything;");
}

static void names_shorten_by_steps_and_stay_distinct(void **state) {
    (void)state;
    const char *name = "void ns::gemm<ns::Shape<128, 64>, float>(ns::Params (*)(int))";
    assert_text(demangle("f"), "f");
    assert_text(demangle("_Z3addPfi"), "add(float*, int)");
    assert_text(short_name(name, 80), "ns::gemm<ns::Shape<128, 64>, float>");
    assert_text(short_name(name, 30), "gemm<Shape<128, 64>, float>");
    assert_text(short_name(name, 20), "gemm<Shape<>, float>");
    assert_text(short_name("a_very_long_plain_name", 12), "a_ver...name");
    // Each of these takes two columns, and 4 + 3 + 3 are on offer.
    assert_text(short_name("一二三四五六七八", 10), "一二...八");
    const char *names[] = {"add(int)", "sub(int)", "add(float)", "add(int)"};
    const char *expected[] = {"add #1", "sub", "add #2", "add #1"};
    char **shown = short_names(names, 4, 20);
    for (size_t i = 0; i < 4; i++)
        assert_text(shown[i], expected[i]);
    free(shown);
}

static void numbers_parse_strictly(void **state) {
    (void)state;
    ws_error error;
    uint64_t n = 0;
    double share = 0;
    assert_true(parse_size("1.5M", &n, &error) && n == 1572864);
    assert_true(parse_size(" 256 kib ", &n, &error) && n == 262144);
    assert_true(parse_count("010", 0, 10, &n, &error) && n == 10);
    assert_true(parse_count("0x1a0", 0, 999, &n, &error) && n == 416);
    assert_true(parse_share("80%", &share, &error) && share == 0.8);
    const char *wrong[] = {"", "K", "-1", "32Q", "1,5M", "0.3", "nan", "1e30", "12 13"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(parse_size(wrong[i], &n, &error));
        assert_false(parse_count(wrong[i], 0, UINT64_MAX, &n, &error));
    }
    assert_false(parse_count("18446744073709551616", 0, UINT64_MAX, &n, &error));
    assert_false(parse_share("80", &share, &error));
    assert_string_equal(number_fixed(-1234567.25, 2).text, "-1,234,567.25");
    assert_string_equal(number_bytes(1536).text, "1.5 KiB");
    assert_string_equal(number_bytes(1024000).text, "1000 KiB");
}

static void a_near_miss_gets_a_suggestion(void **state) {
    (void)state;
    const char *known[] = {"fifo", "lru"};
    ws_error error;
    fail_unknown(&error, "policy", "lur", known, 2);
    assert_string_equal(error.message,
                        "unknown policy 'lur'; did you mean 'lru'? Known: fifo, lru");
    fail_unknown(&error, "policy", "clock", known, 2);
    assert_string_equal(error.message, "unknown policy 'clock'. Known: fifo, lru");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_aligned_and_has_the_total),
        cmocka_unit_test(long_text_fits_the_page),
        cmocka_unit_test(csv_quotes_and_disarms_formulas),
        cmocka_unit_test(json_survives_invalid_utf8),
        cmocka_unit_test(sorting_is_stable_and_puts_blanks_last),
        cmocka_unit_test(saved_results_load_unchanged),
        cmocka_unit_test(format_version_1_still_loads),
        cmocka_unit_test(a_path_keeps_its_last_part),
        cmocka_unit_test(names_shorten_by_steps_and_stay_distinct),
        cmocka_unit_test(numbers_parse_strictly),
        cmocka_unit_test(a_near_miss_gets_a_suggestion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
