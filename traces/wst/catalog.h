// Everything in a trace but its records, as a list of tagged entries. See docs/format.md.
#pragma once

#include "traces/trace.h"
#include "traces/wst/bytes.h"

typedef enum {
    ENTRY_PRODUCER = 1,
    ENTRY_DEVICE,
    ENTRY_CONTEXT,
    ENTRY_NOTE,
    ENTRY_SOURCE,
    ENTRY_KERNEL,
    ENTRY_SITE,
    ENTRY_EVENT,
    ENTRY_LAUNCH,
} entry_tag;

typedef struct {
    entry_tag tag;
    uint32_t owner;          // the kernel of a note or site; the number of a context
    uint32_t number;         // of a site
    const char *name, *text; // a source has both; a producer, context, note or kernel has `text`
    union {
        ws_device device;
        ws_site site;
        trace_event event;
        trace_launch launch;
    };
} catalog_entry;

bool site_check(const ws_site *site, ws_error *error);

void catalog_put(byte_buffer *catalog, catalog_entry entry);
// Adds the entries to `t`. On a malformed one it returns false, with those before it added.
bool catalog_read(byte_reader in, trace *t);
void catalog_free(trace *t);
