#include "base/memory.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/threads.h"
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>

DECLARE_REGISTRY(commands);

static int by_position(const void *a, const void *b) {
    return ORDER_OF(((const command *)a)->position, ((const command *)b)->position);
}

static void print_usage(FILE *out) {
    VECTOR(command) sorted = {0};
    for (size_t i = 0; i < REGISTRY_COUNT(commands); i++)
        VECTOR_PUSH(sorted, *(const command *)REGISTRY_ITEM(commands, i));
    VECTOR_SORT(sorted, by_position);
    fputs("Usage: warpsight COMMAND [OPTION...]\n"
          "Replays GPU memory traces through cache models.\n\n",
          out);
    for (size_t i = 0; i < sorted.count; i++)
        fprintf(out, "  %-12s%s\n", sorted.items[i].name, sorted.items[i].summary);
    fputs("\nExample:\n"
          "  warpsight capture -o run.wst -- ./app\n"
          "  warpsight compare run.wst\n\n"
          "`warpsight COMMAND --help` lists a command's options.\n",
          out);
    free(sorted.items);
}

static int run_command(int argc, char **argv, ws_error *error) {
    const char **names = NEW(const char *, REGISTRY_COUNT(commands));
    for (size_t i = 0; i < REGISTRY_COUNT(commands); i++)
        names[i] = ((const command *)REGISTRY_ITEM(commands, i))->name;
    size_t at = 0;
    bool known = choose_name("command", argv[0], names, REGISTRY_COUNT(commands), &at, error);
    free(names);
    if (!known)
        return STATUS_FAILED;
    const command *c = REGISTRY_ITEM(commands, at);
    static char full_name[64];
    snprintf(full_name, sizeof full_name, "warpsight %s", c->name);
    argv[0] = full_name;
    return c->run(argc, argv, error);
}

int main(int argc, char **argv) {
    threads_restore_environment();
    argp_err_exit_status = STATUS_FAILED;
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_FAILED;
    }
    ws_error error = {0};
    int status = STATUS_OK;
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        print_usage(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        puts("warpsight " WS_VERSION);
    else
        status = run_command(argc - 1, argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != STATUS_FAILED) {
        error_set(&error, "cannot write to standard output: %s", strerror(errno));
        status = STATUS_FAILED;
    }
    if (status != STATUS_OK && error.message[0])
        text_print(stderr, "warpsight: %s\n", error.message);
    return status;
}
