// Writes a trace's global load and store sectors, coalesced and in file order, in the binary form
// of another cache simulator. Prints how many there are.
//
//     peer_input dinero|oracle TRACE.wst OUT
#include "analyzer/lanes/coalesce.h"
#include "base/hash.h"
#include "traces/launch_reader.h"

#include <omp.h>
#include <stdio.h>

enum { LINE_BYTES = 128, SECTOR_BYTES = 32 };

typedef struct {
    const ws_site *sites;
    coalescer *coalescer;
    VECTOR(uint64_t) sectors; // the address, plus 1 for a store
} gathering;

static void gather(void *context, int thread, const record_run *run) {
    (void)thread;
    gathering *g = context;
    FOR_EACH_RECORD (r, run) {
        const ws_site *site = &g->sites[r->site];
        if (site->space != WS_GLOBAL || site->kind > WS_STORE)
            continue;
        uint32_t count = coalesce(g->coalescer, r, site, 0);
        for (const line_access *a = g->coalescer->lines; count--; a++)
            FOR_EACH_BIT (sector, a->sectors)
                VECTOR_PUSH(g->sectors, a->line * LINE_BYTES + sector * SECTOR_BYTES + site->kind);
    }
}

static void write_dinero(const gathering *g, FILE *out) {
    for (size_t i = 0; i < g->sectors.count; i++) {
        struct {
            uint32_t address;
            uint16_t bytes;
            uint8_t is_store, padding;
        } access = {(uint32_t)g->sectors.items[i] & ~1U, SECTOR_BYTES, g->sectors.items[i] & 1, 0};
        fwrite(&access, sizeof access, 1, out);
    }
}

// libCacheSim's oracleGeneral, which is given each sector's next use.
static void write_oracle(const gathering *g, FILE *out) {
    int64_t *next_use = NEW(int64_t, g->sectors.count);
    number_map *seen = kh_init(numbers);
    for (size_t i = g->sectors.count; i--;) {
        uint64_t *later = numbers_at(seen, g->sectors.items[i] / SECTOR_BYTES);
        next_use[i] = *later ? (int64_t)*later : -1;
        *later = i + 1;
    }
    for (size_t i = 0; i < g->sectors.count; i++) {
        struct __attribute__((packed)) {
            uint32_t time;
            uint64_t object;
            uint32_t size;
            int64_t next_use;
        } access = {0, g->sectors.items[i] / SECTOR_BYTES, 1, next_use[i]};
        fwrite(&access, sizeof access, 1, out);
    }
    kh_destroy(numbers, seen);
    free(next_use);
}

int main(int argc, char **argv) {
    ws_error error = {"usage: peer_input dinero|oracle TRACE.wst OUT"};
    trace *t = argc == 4 ? trace_open(argv[2], &error) : NULL;
    gathering g = {.coalescer = coalescer_new(line_layout_of(LINE_BYTES, SECTOR_BYTES))};
    omp_set_num_threads(1);
    bool ok = t != NULL;
    for (size_t launch = 0; ok && launch < t->launches.count; launch++) {
        g.sites = trace_kernel_of(t, launch)->sites.items;
        ok = launch_scan(t, launch, gather, &g, &error);
    }
    FILE *out = ok ? fopen(argv[3], "we") : NULL;
    if (out) {
        (strcmp(argv[1], "dinero") == 0 ? write_dinero : write_oracle)(&g, out);
        printf("%zu\n", g.sectors.count);
    }
    if (ok && (!out || fclose(out) != 0))
        ok = FAIL(&error, "cannot write %s", argv[3]);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    coalescer_free(g.coalescer);
    free(g.sectors.items);
    trace_close(t);
    return ok ? 0 : 2;
}
