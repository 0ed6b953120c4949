#include "analyzer/replay/machine.h"

#include "analyzer/footprint/memory_budget.h"
#include "base/sort.h"

#include <omp.h>

static const ws_policy *policy_of(const level_plan *level) {
    return level->policy->module;
}

static l1_cache l1_of(const machine *m, size_t hierarchy, uint32_t sm) {
    const gpu *g = m->setup->gpu;
    const level_plan *plan = &m->pass->plans[hierarchy].l1;
    l2_cache *l2 = m->l2s[hierarchy];
    const gpu_level *level = &g->l1.cache;
    uint64_t rate = g->l1.fill_bytes_per_cycle;
    l1_cache l1 = {
        .cache = cache_of(policy_of(plan), plan->policy->values, sm),
        .gpu = g,
        .layout = line_layout_of(level->line, level->sector),
        .l2 = l2,
        .log = l2 ? &l2->queue.sms[sm].log : NULL,
        .future = plan->futures ? &plan->futures[sm] : NULL,
        .records_future = plan->records_future,
        .hit_latency = (uint32_t)g->l1.hit_latency,
        .fill_latency = (uint32_t)g->l1.fill_latency,
        .fill_backlog = (uint32_t)g->l1.fill_backlog,
        .fill_spread = (uint32_t)g->l1.fill_spread,
        .period_mask = (1U << bit_length(g->l1.fill_period / 2)) - 1,
        .partition = (uint32_t)partition_of_sm(g, sm),
        .observed = hierarchy == m->context.observed && m->context.job->observer.on_request,
    };
    uint64_t sector_cost = rate ? (level->sector << FILL_FRACTION_BITS) / rate : 0;
    for (uint64_t sectors = 0; sectors <= MAX_SECTORS_PER_LINE; sectors++)
        l1.fill_costs[sectors] =
            MAX(sectors * sector_cost, g->l1.fill_interval << FILL_FRACTION_BITS);
    return l1;
}

static void build_caches(machine *m) {
    const gpu *g = m->setup->gpu;
    const replay_job *job = m->context.job;
    size_t count = m->pass->count;
    m->l2s = NEW(l2_cache *, count);
    for (size_t h = 0; h < count; h++) {
        const hierarchy_plan *plan = &m->pass->plans[h];
        m->context.tracks_ages |= policy_of(&plan->l1)->flags & WS_NEEDS_WARP_AGE;
        if (plan->l2.policy)
            m->l2s[h] = l2_new(g, plan->l2.policy, plan->l2.futures, plan->l2.records_future);
        if (m->l2s[h])
            m->l2s[h]->has_one_row = job->rows == ROWS_ONE;
        if (m->l2s[h] && h == m->context.observed) {
            m->l2s[h]->watch = job->observer.on_l2;
            m->l2s[h]->watch_queue = job->observer.on_l2_queue;
            m->l2s[h]->watch_context = job->context;
        }
    }
    m->sms = NEW_ALIGNED(sm_state, g->sms);
    for (uint32_t sm = 0; sm < g->sms; sm++) {
        m->sms[sm].number = sm;
        m->sms[sm].l1s = NEW(l1_cache, count + 1); // the spare keeps other threads' data apart
        for (size_t h = 0; h < count; h++)
            m->sms[sm].l1s[h] = l1_of(m, h, sm);
    }
}

static void build_workers(machine *m) {
    const gpu *g = m->setup->gpu;
    m->threads = omp_in_parallel() ? 1 : omp_get_max_threads();
    m->sm_shares = work_shares_new((uint32_t)g->sms, (uint32_t)m->threads);
    m->workers = NEW(sm_worker, (size_t)m->threads);
    m->loan_books = NEW_ALIGNED(loan_book, (size_t)m->threads);
    for (int t = 0; t < m->threads; t++) {
        m->workers[t].loans = &m->loan_books[t];
        m->workers[t].coalescer = coalescer_new(m->sms[0].l1s[0].layout);
        size_t lines = BATCH_LINES + m->workers[t].coalescer->most_lines;
        m->workers[t].batch.lines = reallocate(NULL, lines, sizeof(line_access));
        m->workers[t].batch.outcomes = reallocate(NULL, lines, sizeof(l1_outcome));
        m->workers[t].rows = NEW(counters *, m->pass->count);
    }
    m->rows = NEW(counters **, m->pass->count);
    for (size_t h = 0; h < m->pass->count; h++)
        m->rows[h] = NEW(counters *, (size_t)m->threads);
}

static void free_machine(machine *m) {
    for (uint32_t sm = 0; sm < m->setup->gpu->sms; sm++) {
        for (size_t h = 0; h < m->pass->count; h++)
            cache_free(&m->sms[sm].l1s[h].cache);
        for (size_t warp = 0; warp < MAX_SM_WARPS; warp++)
            warp_cursor_free(&m->sms[sm].warps[warp]);
        free(m->sms[sm].l1s);
    }
    for (size_t h = 0; h < m->pass->count; h++) {
        for (int t = 0; t < m->threads; t++)
            free(m->rows[h][t]);
        free(m->rows[h]);
        l2_free(m->l2s[h]);
    }
    for (int t = 0; t < m->threads; t++) {
        coalescer_free(m->workers[t].coalescer);
        free(m->workers[t].batch.requests.items);
        free(m->workers[t].batch.lines);
        free(m->workers[t].batch.outcomes);
        free(m->workers[t].rows);
        free(m->loan_books[t].entries.items);
    }
    work_shares_free(&m->sm_shares);
    void *arrays[] = {m->sms,
                      m->l2s,
                      m->rows,
                      m->workers,
                      m->loan_books,
                      m->context.row_is_used,
                      m->context.arrays.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static size_t rows_of_launch(const machine *m, size_t launch) {
    const replay_job *job = m->context.job;
    switch (job->rows) {
    case ROWS_BY_SITE:
        return trace_kernel_of(m->setup->trace, launch)->sites.count;
    case ROWS_BY_ARRAY:
        return SMEM_ROW(job->arrays) + 1;
    case ROWS_BY_SM:
        return m->setup->gpu->sms;
    case ROWS_BY_BLOCK:
        return launch_reader_block_count(m->context.reader);
    case ROWS_BY_TIME:
        return TIME_ROWS;
    default:
        return 1;
    }
}

// Rows are all zeros between launches.
static bool make_rows(machine *m, size_t rows, ws_error *error) {
    if (rows < m->row_capacity)
        return true;
    m->row_capacity = rows + 1; // the spare keeps other threads' data apart
    if (rows > TIME_ROWS &&
        !within_budget(rows * m->pass->count * (size_t)m->threads * sizeof(counters),
                       m->setup->max_memory))
        return fail_over_budget(error, "hold a launch's counters", m->setup->max_memory);
    for (size_t h = 0; h < m->pass->count; h++) {
        for (int t = 0; t < m->threads; t++) {
            free(m->rows[h][t]);
            m->workers[t].rows[h] = m->rows[h][t] = NEW(counters, m->row_capacity);
        }
    }
    free(m->context.row_is_used);
    m->context.row_is_used = NEW(atomic_bool, m->row_capacity);
    return true;
}

// Does this to the futures that the pass records, at either level or both.
static void tend_futures(const machine *m, bool of_l1, bool of_l2, void (*tend)(future *, size_t)) {
    for (size_t h = 0; h < m->pass->count; h++) {
        const hierarchy_plan *plan = &m->pass->plans[h];
        if (of_l1 && plan->l1.records_future)
            tend(plan->l1.futures, m->setup->gpu->sms);
        if (of_l2 && plan->l2.records_future)
            tend(plan->l2.futures, MAX_L2_SLICES);
    }
}

static void prepare_l1(machine *m, size_t h, l1_cache *l1, const launch_start *start) {
    const hierarchy_plan *plan = &m->pass->plans[h];
    uint32_t kernel = m->context.launch->kernel;
    l1->marks = plan->l1.marks ? plan->l1.marks[kernel] : NULL;
    l1->l2_marks = plan->l2.marks ? plan->l2.marks[kernel] : NULL;
    l1->absent = m->occupancy.l1_bytes == 0;
    l1->waited_cycles = l1->fills_free_at = 0;
    if (start->l1_emptied)
        cache_reset(&l1->cache, start->l1_shape);
    ISA_BEST(l1_choose_server)(l1);
}

static void prepare_l2s(machine *m, size_t launch) {
    const trace *t = m->setup->trace;
    size_t first = m->next_event;
    while (m->next_event < t->events.count &&
           t->events.items[m->next_event].sequence < t->launches.items[launch].sequence)
        m->next_event++;
    for (size_t h = 0; h < m->pass->count; h++) {
        if (m->l2s[h] && !launch && replay_starts_with_foreign_lines(m->setup))
            l2_take_foreign_lines(m->l2s[h]);
        if (m->l2s[h] && m->setup->cold)
            l2_empty(m->l2s[h]);
        else if (m->l2s[h] && m->next_event > first)
            l2_take_copies(m->l2s[h], t->events.items + first, m->next_event - first);
    }
}

static void prepare_launch(machine *m, size_t launch) {
    const replay_setup *setup = m->setup;
    sm_context *context = &m->context;
    const replay_job *job = context->job;
    context->launch = &setup->trace->launches.items[launch].info;
    context->sites = trace_kernel_of(setup->trace, launch)->sites.items;
    m->occupancy = occupancy_of(setup->gpu, context->launch);
    context->block_warps = launch_block_warps(context->launch);
    context->resident_blocks = m->occupancy.blocks;
    context->start_time = m->time;
    context->global_origin = global_origin(context->launch->context);
    if (job->rows == ROWS_BY_ARRAY)
        array_map_of_launch(job->arrays, launch, &context->arrays);
    for (int t = 0; t < m->threads; t++)
        m->workers[t].recent_array = (array_range){0};

    launch_start start = {launch, setup->selected[launch], .l2_emptied = setup->cold,
                          .l1_shape = level_shape(&setup->gpu->l1.cache, m->occupancy.l1_bytes),
                          .start_time = m->time};
    bool resized = memcmp(&start.l1_shape, &m->sms[0].l1s[0].cache.shape, sizeof(cache_shape)) != 0;
    start.l1_emptied = setup->cold || !setup->keep_l1 || resized;
    if (job->notes && setup->keep_l1 && resized && m->time)
        results_note(job->notes, "L1 is emptied despite --keep-l1 where the carve-out changes its "
                                 "size; --set l1.size fixes that size.");
    tend_futures(m, start.l1_emptied, start.l2_emptied, futures_forget_lines);
    for (uint32_t sm = 0; sm < setup->gpu->sms; sm++) {
        sm_begin_launch(&m->sms[sm], context);
        for (size_t h = 0; h < m->pass->count; h++)
            prepare_l1(m, h, &m->sms[sm].l1s[h], &start);
    }
    if (job->observer.on_launch)
        job->observer.on_launch(job->context, &start);
    prepare_l2s(m, launch);
}

static uint64_t growing_bytes(const machine *m) {
    uint64_t bytes = 0;
    for (size_t h = 0; h < m->pass->count; h++) {
        const level_plan *l1 = &m->pass->plans[h].l1;
        bool grows = l1->futures || policy_of(l1)->flags & WS_NEVER_EVICTS;
        for (uint32_t sm = 0; grows && sm < m->setup->gpu->sms; sm++)
            bytes += cache_growing_bytes(&m->sms[sm].l1s[h].cache) +
                     (l1->futures ? future_bytes(&l1->futures[sm]) : 0);
        bytes += m->l2s[h] ? l2_growing_bytes(m->l2s[h]) : 0;
    }
    return bytes;
}

bool machine_end_window(machine *m, bool parallel, bool is_last, ws_error *error) {
    uint64_t start = m->context.window_start, end = m->context.window_end;
    for (size_t h = 0; h < m->pass->count; h++) {
        if (m->l2s[h] && parallel && !is_last && l2_put_off(m->l2s[h], start, end))
            m->l2_is_behind = true;
        else if (m->l2s[h])
            l2_drain(m->l2s[h], start, end, m->rows[h], parallel);
    }
    tend_futures(m, true, true, futures_catch_up);
    if (!within_budget(growing_bytes(m), m->setup->max_memory))
        return fail_over_budget(error, "keep every line for an ideal cache, or every next use",
                                m->setup->max_memory);
    const replay_job *job = m->context.job;
    return !job->observer.on_window || job->observer.on_window(job->context, error);
}

static bool run_launch(machine *m, size_t launch, ws_error *error) {
    const gpu *g = m->setup->gpu;
    if (!(m->context.reader = launch_reader_open(m->setup->trace, launch, error)))
        return false;
    prepare_launch(m, launch);
    size_t rows = rows_of_launch(m, launch);
    bool ok = make_rows(m, rows, error) && dispatch_launch(m, launch, error) &&
              outcome_deliver(m, launch, rows, error);
    launch_reader_close(m->context.reader);
    // The next launch starts with a window of its own, once every fill has arrived.
    for (uint32_t sm = 0; sm < g->sms; sm++)
        m->time = MAX(m->time, m->sms[sm].done_at);
    m->time += g->l1.fill_backlog + g->l1.fill_latency + g->l1.fill_spread + g->l1.fill_period +
               2 * WINDOW_CYCLES;
    m->time -= m->time % WINDOW_CYCLES;
    return ok;
}

bool machine_run(const replay_setup *setup, const replay_job *job, const pass_plan *pass,
                 ws_error *error) {
    const trace *t = setup->trace;
    machine m = {
        .setup = setup,
        .pass = pass,
        .context = {.gpu = setup->gpu,
                    .job = job,
                    .instruction_cycles = setup->gpu->sm.instruction_cycles,
                    .hierarchies = pass->count,
                    .observed = job->pair_count ? pass->plan_of_pair[0] : 0,
                    .takes_turns = setup->gpu->sm.warp_order == ORDER_ROUND_ROBIN,
                    .tracks_ages = setup->gpu->sm.warp_order == ORDER_GREEDY_THEN_OLDEST},
    };
    size_t end = t->launches.count;
    while (end && !setup->selected[end - 1])
        end--;
    uint64_t records = 0;
    for (size_t launch = 0; launch < end; launch++)
        records += setup->selected[launch] || !setup->cold ? t->launches.items[launch].records : 0;
    build_caches(&m);
    build_workers(&m);
    progress_start(&m.bar, pass->label, records);
    bool ok = true;
    for (size_t launch = 0; ok && launch < end; launch++)
        if (setup->selected[launch] || !setup->cold)
            ok = run_launch(&m, launch, error);
    tend_futures(&m, true, true, futures_forget_lines);
    progress_finish(&m.bar);
    free_machine(&m);
    return ok;
}
