// Numbers the instructions that the tables have rows for, and counts by them on many threads.
#pragma once

#include "analyzer/counts/tally_table.h"
#include "analyzer/footprint/line_index.h"

enum { NO_PC = 0 };

// As in `analyze --by pc`, kernels of one name share their instructions.
typedef struct {
    tally rows; // a group for each PC, from 1
    text_map *number_of_key;
    uint32_t **of_kernel; // by site; NULL until one of its launches is met
} pc_catalog;

pc_catalog pc_catalog_new(const trace *t);
void pc_catalog_free(pc_catalog *c);
// The numbers of the sites of the launch's kernel.
const uint32_t *pc_catalog_meet(pc_catalog *c, size_t launch);
// Its demangled name, once the launch has been met.
const char *pc_catalog_kernel(const pc_catalog *c, size_t launch);

// The columns that name an instruction, and their cells. NO_PC leaves them blank.
void add_pc_columns(table *out);
void put_pc(table *out, const pc_catalog *c, uint32_t pc);

typedef VECTOR(uint64_t) count_list;

// `width` counts for each PC.
typedef struct {
    size_t width;
    count_list *threads, total;
} pc_counters;

pc_counters pc_counters_new(size_t width);
void pc_counters_free(pc_counters *c);
// Makes room for every PC that has been met.
void pc_counters_cover(pc_counters *c, const pc_catalog *pcs);
// Those of the calling thread, for all PCs.
uint64_t *pc_counters_mine(const pc_counters *c);
// Moves the threads' counts of a PC to its total, which it returns, and adds them to any `sum`.
const uint64_t *pc_counters_gather(pc_counters *c, uint32_t pc, uint64_t *sum);
// The same for all the PCs of a launch.
void pc_counters_gather_launch(pc_counters *c, pc_catalog *pcs, size_t launch, uint64_t *sum);
