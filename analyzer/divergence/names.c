#include "analyzer/divergence/names.h"

#include "base/demangle.h"
#include "traces/site_names.h"

#include <inttypes.h>
#include <stdio.h>

size_t kernel_name_place(kernel_names *k, const trace *t, size_t launch) {
    if (!k->by_number)
        *k = (kernel_names){.by_number = kh_init(numbers), .by_name = kh_init(texts)};
    uint64_t *known = numbers_at(k->by_number, t->launches.items[launch].info.kernel);
    if (*known)
        return *known - 1;
    char *name = demangle(trace_kernel_of(t, launch)->name);
    uint64_t *place = text_map_at(k->by_name, name);
    if (*place) {
        free(name);
    } else {
        VECTOR_PUSH(k->names, name);
        *place = k->names.count;
    }
    *known = *place;
    return *known - 1;
}

void kernel_names_free(kernel_names *k) {
    for (size_t i = 0; i < k->names.count; i++)
        free(k->names.items[i]);
    free(k->names.items);
    kh_destroy(numbers, k->by_number);
    if (k->by_name)
        text_map_free(k->by_name);
}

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
