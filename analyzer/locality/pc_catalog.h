// Numbers the instructions that the tables have rows for.
#pragma once

#include "analyzer/counts/tally_table.h"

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

// The columns that name an instruction, and their cells. NO_PC leaves them blank.
void add_pc_columns(table *out);
void put_pc(table *out, const pc_catalog *c, uint32_t pc);
