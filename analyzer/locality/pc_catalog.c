#include "analyzer/locality/pc_catalog.h"

#include <inttypes.h>

pc_catalog pc_catalog_new(const trace *t) {
    pc_catalog c = {{BY_PC, .trace = t}, kh_init(texts), NEW(uint32_t *, t->kernels.count)};
    VECTOR_PUSH(c.rows.groups, (tally_group){0});
    return c;
}

void pc_catalog_free(pc_catalog *c) {
    for (size_t kernel = 0; kernel < c->rows.trace->kernels.count; kernel++)
        free(c->of_kernel[kernel]);
    free(c->of_kernel);
    text_map_free(c->number_of_key);
    tally_free(&c->rows);
}

const uint32_t *pc_catalog_meet(pc_catalog *c, size_t launch) {
    const trace_kernel *kernel = trace_kernel_of(c->rows.trace, launch);
    size_t k = (size_t)(kernel - c->rows.trace->kernels.items);
    if (c->of_kernel[k])
        return c->of_kernel[k];
    size_t name_place = kernel_name_place(&c->rows.kernels, c->rows.trace, launch);
    const char *name = c->rows.kernels.names.items[name_place];
    c->of_kernel[k] = NEW(uint32_t, kernel->sites.count);
    for (size_t i = 0; i < kernel->sites.count; i++) {
        const ws_site *site = &kernel->sites.items[i];
        char *key = text_format("%zx %" PRIx64 " %s", name_place, site->pc,
                                site->opcode ? site->opcode : "");
        uint64_t *number = text_map_at(c->number_of_key, key);
        free(key);
        if (!*number) {
            *number = c->rows.groups.count;
            VECTOR_PUSH(c->rows.groups, (tally_group){launch, name, .site = site});
        }
        c->of_kernel[k][i] = (uint32_t)*number;
    }
    return c->of_kernel[k];
}

void add_pc_columns(table *out) {
    add_group_columns(out, BY_PC);
    out->columns.items[table_column(out, "opcode")].flags |= COLUMN_DATA_ONLY;
}

void put_pc(table *out, const pc_catalog *c, uint32_t pc) {
    put_group(out, &c->rows, pc == NO_PC ? NULL : &c->rows.groups.items[pc]);
}
