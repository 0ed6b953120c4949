#include "analyzer/counts/kernel_names.h"

#include "base/demangle.h"

size_t kernel_name_place(kernel_names *k, const trace *t, size_t launch) {
    if (!k->by_name)
        k->by_name = kh_init(texts);
    VECTOR_COVER(k->by_number, t->kernels.count);
    size_t *known = &k->by_number.items[t->launches.items[launch].info.kernel];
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

const char *kernel_name_of(kernel_names *k, const trace *t, size_t launch) {
    size_t place = kernel_name_place(k, t, launch);
    return k->names.items[place];
}

void kernel_names_free(kernel_names *k) {
    for (size_t i = 0; i < k->names.count; i++)
        free(k->names.items[i]);
    free(k->names.items);
    free(k->by_number.items);
    if (k->by_name)
        text_map_free(k->by_name);
}
