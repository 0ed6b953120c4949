#include "analyzer/divergence/names.h"

#include "traces/site_names.h"

#include <inttypes.h>
#include <stdio.h>

short_text site_place(const ws_site *site, const ws_launch *launch) {
    short_text out = {""};
    if (site->line)
        snprintf(out.text, sizeof out.text, "%.140s:%u", site->file ? basename(site->file) : "",
                 site->line);
    else if (!(launch->flags & WS_LAUNCH_NO_PCS))
        snprintf(out.text, sizeof out.text, "0x%" PRIx64, site->pc);
    return out;
}

const char *site_verb(const ws_site *site) {
    return kind_names[site->kind];
}
