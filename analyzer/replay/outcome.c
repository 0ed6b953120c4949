// Adds up the threads' counters at the end of a launch, and estimates each pair's cycles.
#include "analyzer/replay/machine.h"

typedef VECTOR(uint32_t) row_list;

// Gathers each hierarchy's counts in the rows of thread 0.
static void gather_row(machine *m, uint32_t row) {
    for (size_t h = 0; h < m->pass->count; h++) {
        counters *sum = &m->rows[h][0][row];
        for (int t = 1; t < m->threads; t++) {
            counters_add(sum, &m->rows[h][t][row]);
            m->rows[h][t][row] = (counters){0};
        }
        const counters *first = &m->rows[0][0][row];
        if (h) {
            memcpy(sum->traffic, first->traffic, sizeof sum->traffic);
            memcpy(sum->smem_wavefronts, first->smem_wavefronts, sizeof sum->smem_wavefronts);
        }
    }
}

// The time that the SM did not spend issuing is scaled by how long this L1's loads waited, against
// those of the L1 that set the pace.
static uint64_t sm_cycles(const machine *m, const sm_state *sm, size_t hierarchy) {
    uint64_t cycles = sm->done_at - m->context.start_time, issuing = MIN(sm->issue_cycles, cycles);
    uint64_t paced = sm->l1s[0].waited_cycles, own = sm->l1s[hierarchy].waited_cycles;
    return paced ? issuing + (uint64_t)((__uint128_t)(cycles - issuing) * own / paced) : cycles;
}

static uint64_t transfer_cycles(const gpu *g, uint64_t sectors, uint64_t bytes_per_cycle) {
    uint64_t sector_bytes = g->l2.cache.size ? g->l2.cache.sector : g->l1.cache.sector;
    return bytes_per_cycle ? sectors * sector_bytes / bytes_per_cycle : 0;
}

// The slowest of the SMs, L2 and DRAM.
static pair_outcome outcome_of(const machine *m, size_t h, const row_list *used, uint64_t *by_sm) {
    const gpu *g = m->setup->gpu;
    counters total = {0};
    for (size_t i = 0; i < used->count; i++)
        counters_add(&total, &m->rows[h][0][used->items[i]]);
    uint64_t l2 = total.l2_read_sectors + total.l2_write_sectors + total.l2_atomic_sectors;
    uint64_t dram = total.dram_read_sectors + total.dram_write_sectors;
    uint64_t cycles = MAX(transfer_cycles(g, l2, g->l2.bytes_per_cycle),
                          transfer_cycles(g, dram, g->dram.bytes_per_cycle));
    for (uint32_t sm = 0; sm < g->sms; sm++) {
        by_sm[sm] = sm_cycles(m, &m->sms[sm], h);
        cycles = MAX(cycles, by_sm[sm]);
    }
    return (pair_outcome){m->rows[h][0], cycles, by_sm};
}

static bool report(const machine *m, size_t launch, const row_list *used, ws_error *error) {
    const replay_job *job = m->context.job;
    size_t sms = m->setup->gpu->sms;
    pair_outcome *pairs = NEW(pair_outcome, job->pair_count);
    uint64_t *by_sm = NEW(uint64_t, (job->pair_count + 1) * sms);
    launch_outcome outcome = {
        launch, m->context.reader, m->occupancy, 0, used->items, used->count, by_sm, pairs, sms};
    for (size_t sm = 0; sm < sms; sm++) {
        by_sm[sm] = m->sms[sm].blocks_run;
        outcome.cycles = MAX(outcome.cycles, m->sms[sm].done_at - m->context.start_time);
    }
    for (size_t p = 0; p < job->pair_count; p++)
        pairs[p] = outcome_of(m, m->pass->plan_of_pair[p], used, by_sm + (p + 1) * sms);
    bool ok = job->on_outcome(job->context, &outcome, error);
    free(by_sm);
    free(pairs);
    return ok;
}

bool outcome_deliver(machine *m, size_t launch, size_t rows, ws_error *error) {
    const replay_job *job = m->context.job;
    bool all_rows = job->rows == ROWS_ONE || job->rows == ROWS_BY_SM;
    row_list used = {0};
    for (uint32_t row = 0; row < rows; row++) {
        if (all_rows || atomic_load_explicit(&m->context.row_is_used[row], memory_order_relaxed)) {
            atomic_store_explicit(&m->context.row_is_used[row], false, memory_order_relaxed);
            gather_row(m, row);
            VECTOR_PUSH(used, row);
        }
    }
    bool ok = !job->on_outcome || !m->setup->selected[launch] || report(m, launch, &used, error);
    for (size_t h = 0; h < m->pass->count; h++)
        for (size_t i = 0; i < used.count; i++)
            m->rows[h][0][used.items[i]] = (counters){0};
    free(used.items);
    return ok;
}
