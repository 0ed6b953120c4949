// Whatever goes wrong, an earlier file stays whole and nothing is left beside it.
#include "analyzer/hdf5/saved_results.h"
#include "base/output_file.h"

#include <dirent.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static char folder[] = "/tmp/warpsight-test-XXXXXX";
static ws_error error;

static int enter_folder(void **state) {
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int leave_folder(void **state) {
    (void)state;
    return unlink("out") || rmdir(folder);
}

static output_file *begin_writing(const char *path, const char *text) {
    output_file *file = output_file_open(path, NULL, &error);
    assert_non_null(file);
    fputs(text, output_file_stream(file));
    return file;
}

static int write_earlier_file(void **state) {
    (void)state;
    return !output_file_finish(begin_writing("out", "earlier"), true, &error);
}

static void assert_only_file_holds(const char *expected) {
    char text[16] = {0};
    FILE *file = fopen("out", "r");
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    assert_string_equal(text, expected);
    int entries = 0;
    DIR *listing = opendir(".");
    while (readdir(listing))
        entries++;
    closedir(listing);
    assert_int_equal(entries, 3);
}

static void a_commit_keeps_the_mode_and_follows_links(void **state) {
    (void)state;
    struct stat status = {0};
    assert_int_equal(chmod("out", 0640) || symlink("out", "link"), 0);
    assert_true(output_file_finish(begin_writing("link", "later"), true, &error));
    assert_int_equal(unlink("link") || stat("out", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
    assert_only_file_holds("later");
}

static void failure_exit_and_signals_change_nothing(void **state) {
    (void)state;
    assert_false(output_file_finish(begin_writing("out", "later"), false, &error));
    const int signals[] = {0, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        fflush(NULL);
        if (fork() == 0) {
            static output_file *volatile unfinished; // still in reach at exit, for the leak checker
            unfinished = begin_writing("out", "later");
            fflush(output_file_stream(unfinished));
            raise(signals[i]);
            exit(2);
        }
        int status;
        wait(&status);
        assert_int_equal(WIFSIGNALED(status) ? WTERMSIG(status) : 0, signals[i]);
    }
    assert_only_file_holds("earlier");
}

static void a_full_disk_is_an_error(void **state) {
    (void)state;
    struct rlimit usual;
    results *r = results_new("analyze");
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, usual.rlim_max});
    bool written = output_file_finish(begin_writing("out", "later"), true, &error);
    bool saved = results_save(r, "out", &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(written || saved);
    assert_string_equal(error.message, "cannot write out: File too large");
    assert_only_file_holds("earlier");
    results_free(r);
}

static void the_input_is_refused(void **state) {
    (void)state;
    assert_null(output_file_open("./out", "out", &error));
    assert_non_null(strstr(error.message, "it is the input"));
    assert_false(output_file_check("absent/out", NULL, &error));
    assert_only_file_holds("earlier");
}

static void a_pipe_gets_a_copy(void **state) {
    (void)state;
    int ends[2];
    char text[8] = {0};
    assert_int_equal(pipe(ends), 0);
    char *path = text_format("/dev/fd/%d", ends[1]);
    assert_true(output_file_finish(begin_writing(path, "piped"), true, &error));
    assert_int_equal(read(ends[0], text, sizeof text), 5);
    assert_string_equal(text, "piped");
    free(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_commit_keeps_the_mode_and_follows_links, write_earlier_file),
        cmocka_unit_test_setup(failure_exit_and_signals_change_nothing, write_earlier_file),
        cmocka_unit_test_setup(a_full_disk_is_an_error, write_earlier_file),
        cmocka_unit_test_setup(the_input_is_refused, write_earlier_file),
        cmocka_unit_test(a_pipe_gets_a_copy),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
