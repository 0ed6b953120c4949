// Records as lines of text for people, or as the CSV that the csv reader takes back.
#pragma once

#include "traces/trace.h"

#include <stdio.h>

typedef struct {
    FILE *out;
    bool as_csv;
    const trace *trace;
    size_t launch;
    // What lines share is formatted once.
    char *launch_text;
    VECTOR(char *) site_texts;
} record_printer;

void printer_begin(record_printer *p);
void printer_begin_launch(record_printer *p, size_t launch);
void printer_write(record_printer *p, const ws_warp *warp, const record *r);
void printer_end_launch(record_printer *p);
