// A command is one file that ends with REGISTER(commands, its_description).
#pragma once

#include "base/error.h"
#include "base/registry.h"

#include <argp.h>

enum { STATUS_OK = 0, STATUS_THRESHOLD = 1, STATUS_FAILED = 2 };

typedef struct {
    const char *name;
    const char *summary; // one line, for `warpsight --help`
    int position;        // in that list, lowest first
    // argv[0] is "warpsight NAME". Returns the exit status; main prints `error` if it was set.
    int (*run)(int argc, char **argv, ws_error *error);
} command;

// Some options, and the struct that they fill.
typedef struct {
    const struct argp *argp;
    void *input;
} option_group;

// Parses a command line that is made of these groups, up to one of all zeros. `help` is argp's
// text: a description, then \v, then an example. A mistake ends the process.
void parse_arguments(int argc, char **argv, const char *help, option_group *groups);

// The value of `option`, such as "--seed". A bad one ends the process.
uint64_t option_count(struct argp_state *state, const char *option, const char *text,
                      uint64_t least, uint64_t most);
// The same for a position among `names`, each of which is a `kind`, such as "format".
size_t option_position(struct argp_state *state, const char *option, const char *text,
                       const char *kind, const char *const *names, size_t count);
