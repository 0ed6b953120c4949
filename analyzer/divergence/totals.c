#include "analyzer/divergence/totals.h"

#include <stdio.h>

static const char *const pattern_names[PATTERNS] = {"broadcast", "contiguous", "misaligned",
                                                    "strided",   "scattered",  "one lane"};

void totals_add(access_totals *sum, const access_totals *more) {
    access_counts_add(&sum->counts, &more->counts);
    for (size_t i = 0; i < REQUEST_OUTCOMES; i++)
        sum->outcomes[i] += more->outcomes[i];
    for (size_t i = 0; i < PATTERNS; i++)
        sum->patterns[i] += more->patterns[i];
    if (more->stride == sum->stride) {
        sum->stride_weight += more->stride_weight;
    } else if (more->stride_weight > sum->stride_weight) {
        sum->stride = more->stride;
        sum->stride_weight = more->stride_weight;
    }
    sum->busiest_address = MAX(sum->busiest_address, more->busiest_address);
}

access_pattern main_pattern(const access_totals *totals) {
    size_t most = 0;
    for (size_t i = 1; i < ONE_LANE; i++)
        most = totals->patterns[i] >= totals->patterns[most] ? i : most;
    return totals->patterns[most] ? (access_pattern)most : ONE_LANE;
}

number_text pattern_text(const access_totals *totals) {
    number_text out;
    access_pattern pattern = main_pattern(totals);
    if (pattern == STRIDED)
        snprintf(out.text, sizeof out.text, "strided, %.20s B", number_plain(totals->stride).text);
    else
        snprintf(out.text, sizeof out.text, "%s", pattern_names[pattern]);
    return out;
}

void count_list_merge(count_list *sum, const count_list *more) {
    for (size_t at = 0; at < more->count; at++)
        count_list_add(sum, at, more->items[at]);
}
