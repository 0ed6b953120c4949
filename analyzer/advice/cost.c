#include "analyzer/advice/cost.h"

demand demand_of(const site_profile *site, const counters *replayed) {
    const access_counts *a = &site->totals.counts;
    const counters *c = &replayed[site->number];
    return (demand){a->requests + a->lines + a->smem_requests + a->wavefronts,
                    c->l2_read_sectors + c->l2_write_sectors + c->l2_atomic_sectors,
                    c->dram_read_sectors + c->dram_write_sectors};
}

void demand_add(demand *sum, demand more) {
    sum->pipe += more.pipe;
    sum->l2_sectors += more.l2_sectors;
    sum->dram_sectors += more.dram_sectors;
}

demand ideal_demand(demand actual, const access_counts *c) {
    return (demand){
        actual.pipe - (c->lines - c->ideal_lines) - (c->wavefronts - c->ideal_wavefronts),
        MIN(actual.l2_sectors, c->ideal_sectors), MIN(actual.dram_sectors, c->ideal_sectors)};
}

// A preset that sets no limit is taken to move a sector per SM and cycle.
static double transfer_cost(const gpu *g, uint64_t sectors, uint64_t bytes_per_cycle) {
    uint64_t sector = g->l2.cache.size ? g->l2.cache.sector : g->l1.cache.sector;
    return (double)(sectors * sector) /
           (double)(bytes_per_cycle ? bytes_per_cycle : sector * g->sms);
}

double cost_of(const gpu *g, demand d) {
    return (double)d.pipe / (double)g->sms + transfer_cost(g, d.l2_sectors, g->l2.bytes_per_cycle) +
           transfer_cost(g, d.dram_sectors, g->dram.bytes_per_cycle);
}
