// The words for a site's kind, space and hints, as users read and write them.
#pragma once

#include "warpsight.h"

enum { HINT_COUNT = 13 };

extern const char *const kind_names[WS_BARRIER + 1];
extern const char *const space_names[WS_SMEM + 1];
extern const char *const hint_names[HINT_COUNT]; // by bit

typedef struct {
    char text[160];
} hints_text;

// Their names joined by "+"; empty if there are none.
hints_text describe_hints(uint32_t hints);
