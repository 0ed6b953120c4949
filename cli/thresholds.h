// --fail-if 'COLUMN>VALUE', which turns a result into an exit status for a user's CI.
#pragma once

#include "base/results.h"

#include <argp.h>

typedef struct {
    const char *text;
    char *column;
    bool if_less, if_equal, if_greater;
    bool is_percentage;
    double limit;
} threshold;

typedef VECTOR(threshold) threshold_list;

// Its input is a zeroed threshold_list.
extern const struct argp thresholds_argp;
void thresholds_free(threshold_list *list);

// False for NaN.
bool threshold_is_crossed(const threshold *t, double value);

// A threshold applies to every row of one table that has numbers in its column: that named `asked`,
// which may be NULL, or else the first. Fails unless there is such a table for each.
bool thresholds_check(const threshold_list *list, const results *r, const char *asked,
                      ws_error *error);
// Names the rows that cross one on standard error, and returns whether there are any.
bool thresholds_report(const threshold_list *list, const results *r, const char *asked);
