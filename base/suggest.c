#include "base/suggest.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>

enum { LONGEST_NAME = 64 };

// Insertions, deletions, substitutions and swaps of neighbours, whatever the letter case.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LONGEST_NAME), columns = strnlen(b, LONGEST_NAME);
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (tolower(a[i - 1]) != tolower(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

static const char *closest(const char *given, const char *const *known, size_t count) {
    size_t length = strlen(given), too_far = MAX(length / 3, 1) + 1;
    const char *best = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t distance = length >= 3 && strcasestr(known[i], given) ? 1 : SIZE_MAX;
        distance = MIN(distance, edit_distance(given, known[i]));
        if (distance < too_far) {
            too_far = distance;
            best = known[i];
        }
    }
    return best;
}

bool fail_unknown(ws_error *error, const char *kind, const char *given, const char *const *known,
                  size_t count) {
    const char *guess = closest(given, known, count);
    if (guess)
        error_set(error, "unknown %s '%.200s'; did you mean '%s'?", kind, given, guess);
    else
        error_set(error, "unknown %s '%.200s'.", kind, given);
    for (size_t i = 0; i < count; i++) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, "%s%s",
                 i ? ", " : " Known: ", known[i]);
    }
    return false;
}

bool choose_name(const char *kind, const char *given, const char *const *known, size_t count,
                 size_t *index, ws_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(given, known[i]) == 0) {
            *index = i;
            return true;
        }
    }
    return fail_unknown(error, kind, given, known, count);
}
