// --what-if, for the commands that can replay a changed trace.
#pragma once

#include "analyzer/counts/tally_table.h"
#include "cli/study.h"

typedef struct {
    choice_list choices;
    VECTOR(trace *) traces; // by choice, once they are applied
} what_if_options;

// Its input is a zeroed what_if_options.
extern const struct argp what_if_argp;

// Makes the changed traces, and adds the table `what_ifs` to the study's results.
bool what_ifs_apply(what_if_options *options, const study *s, ws_error *error);
// `number` counts the what-ifs from 1; 0 is the trace as it was recorded.
scenario what_if_scenario(const what_if_options *options, const study *s, size_t number);
// Moves that table behind the command's own, and frees the options.
void what_ifs_finish(what_if_options *options, const study *s);
