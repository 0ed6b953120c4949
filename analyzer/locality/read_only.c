// Which arrays are only read, and which loads read nothing that is written: in each launch, and
// over the whole trace. This needs no replay.
#include "analyzer/footprint/footprint.h"
#include "analyzer/locality/analysis.h"

#include <omp.h>

enum { KINDS = WS_ATOMIC + 1 };

typedef struct {
    uint64_t accesses[KINDS];
} array_use;

typedef struct {
    VECTOR(array_use) arrays;
    VECTOR(uint32_t) touched;
    array_range recent;
    APART_FROM_OTHER_THREADS;
} array_uses;

typedef struct {
    uint64_t launches, read_only_launches; // of those selected
} array_launches;

typedef struct {
    locality_run *run;
    table *arrays, *pcs, *view;
    array_uses *threads, whole_run;
    array_launches *launches; // by array
    array_map map;
    const ws_launch *launch;
    line_set written;              // sectors, over the whole trace
    VECTOR(line_set) loaded;       // likewise, by PC
    VECTOR(bool) is_selected;      // by PC: it ran in a selected launch
    size_t loads, read_only_loads; // of those
} read_only;

static const column verdict_column = {
    "read_only", "read-only", "", "yes if nothing of it is written", COLUMN_TEXT, 0};

static void start(void *state, locality_run *run) {
    column launch = key_columns[LAUNCH_KEY];
    launch.meaning = "The launch's number, from 1; blank for the whole trace";
    const column arrays[] = {
        launch,
        key_columns[ARRAY_KEY],
        {"loads", NULL, "accesses", "Lines of global loads", COLUMN_COUNT, 0},
        {"stores", NULL, "accesses", "Lines of global stores", COLUMN_COUNT, 0},
        {"atomics", NULL, "accesses", "Lines of global atomics", COLUMN_COUNT, COLUMN_OPTIONAL},
        verdict_column,
    };
    const column pcs[] = {
        {"sectors", NULL, "sectors", "The distinct sectors that it loads", COLUMN_COUNT, 0},
        {"written", NULL, "sectors", "Those that a store or an atomic touches", COLUMN_COUNT, 0},
        verdict_column,
    };
    read_only *r = state;
    r->run = run;
    r->threads = NEW(array_uses, (size_t)omp_get_max_threads());
    r->arrays = add_plain_table(run, "read_only_arrays", "Read-only arrays", arrays,
                                COUNT_OF(arrays), TABLE_DATA_ONLY);
    r->pcs = add_plain_table(run, "read_only_pcs", "Read-only loads", &launch, 1, TABLE_DATA_ONLY);
    add_pc_columns(r->pcs);
    table_add_columns(r->pcs, pcs, COUNT_OF(pcs));
    r->view = add_plain_table(run, "read_only_arrays", "The most loaded arrays of the whole trace",
                              arrays + 1, COUNT_OF(arrays) - 1, TABLE_TEXT_ONLY);
    r->view->text_rows = TEXT_ROWS;
}

static array_use *use_of(array_uses *uses, uint32_t array) {
    VECTOR_COVER(uses->arrays, (size_t)array + 1);
    array_use *use = &uses->arrays.items[array];
    if (!(use->accesses[WS_LOAD] | use->accesses[WS_STORE] | use->accesses[WS_ATOMIC]))
        VECTOR_PUSH(uses->touched, array);
    return use;
}

static void before_launch(void *context, size_t launch) {
    read_only *r = context;
    r->launch = &r->run->setup->trace->launches.items[launch].info;
    array_map_of_launch(r->run->arrays, launch, &r->map);
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        r->threads[thread].recent = (array_range){0};
}

static void on_request(void *context, int thread, const scanned_request *q) {
    read_only *r = context;
    array_uses *uses = &r->threads[thread];
    line_layout layout = r->run->layout;
    for (const line_access *part = q->lines; part < q->lines + q->line_count; part++) {
        // Arrays may meet within a line.
        for (uint64_t address = part_address(layout, r->launch, *part); address != UINT64_MAX;
             address = address_from(layout, r->launch, *part, uses->recent.end))
            use_of(uses, array_at(&r->map, address, &uses->recent))->accesses[q->site->kind]++;
    }
}

static void move_uses(array_uses *sum, array_uses *from) {
    for (size_t i = 0; i < from->touched.count; i++) {
        array_use *more = &from->arrays.items[from->touched.items[i]];
        array_use *use = use_of(sum, from->touched.items[i]);
        for (size_t kind = 0; kind < KINDS; kind++)
            use->accesses[kind] += more->accesses[kind];
        *more = (array_use){0};
    }
    from->touched.count = 0;
}

static bool is_read_only(const array_use *use) {
    return !use->accesses[WS_STORE] && !use->accesses[WS_ATOMIC];
}

static int ascending(const void *a, const void *b) {
    return ORDER_OF(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void put_array(const read_only *r, table *out, const array_uses *uses, uint32_t array) {
    table_put_text(out, array_name(r->run->arrays, array));
    put_counts(out, uses->arrays.items[array].accesses, KINDS);
}

static void put_array_row(read_only *r, uint64_t launch, const array_uses *uses, uint32_t array) {
    table_put_count(r->arrays, launch);
    put_array(r, r->arrays, uses, array);
    table_put_text(r->arrays, is_read_only(&uses->arrays.items[array]) ? "yes" : "no");
}

static void end_arrays(read_only *r, size_t launch) {
    array_uses *uses = &r->threads[0];
    for (int thread = 1; thread < omp_get_max_threads(); thread++)
        move_uses(uses, &r->threads[thread]);
    VECTOR_SORT(uses->touched, ascending);
    for (size_t i = 0; r->run->setup->selected[launch] && i < uses->touched.count; i++) {
        uint32_t array = uses->touched.items[i];
        put_array_row(r, launch + 1, uses, array);
        r->launches[array].launches++;
        r->launches[array].read_only_launches += is_read_only(&uses->arrays.items[array]);
    }
    move_uses(&r->whole_run, uses);
}

// Returns whether it is read-only.
static bool put_pc_row(read_only *r, uint64_t launch, uint32_t pc, const line_set *loaded,
                       const line_set *written) {
    uint64_t common = line_set_count_common(loaded, written);
    table_put_count(r->pcs, launch);
    put_pc(r->pcs, &r->run->pcs, pc);
    table_put_count(r->pcs, line_set_count(loaded));
    table_put_count(r->pcs, common);
    table_put_text(r->pcs, common ? "no" : "yes");
    return !common;
}

static uint64_t end_pcs(read_only *r, size_t launch, const line_set *by_site) {
    const trace_kernel *kernel = trace_kernel_of(r->run->setup->trace, launch);
    const uint32_t *pc_of = pc_catalog_meet(&r->run->pcs, launch);
    VECTOR_COVER(r->loaded, r->run->pcs.rows.groups.count);
    VECTOR_COVER(r->is_selected, r->loaded.count);
    line_set written = footprint_union(kernel, by_site, is_global_write);
    uint64_t growth = 0;
    for (size_t site = 0; site < kernel->sites.count; site++) {
        if (!by_site[site].pages || !is_global_load(&kernel->sites.items[site]))
            continue;
        if (r->run->setup->selected[launch]) {
            put_pc_row(r, launch + 1, pc_of[site], &by_site[site], &written);
            r->is_selected.items[pc_of[site]] = true;
        }
        growth += line_set_join(&r->loaded.items[pc_of[site]], &by_site[site]);
    }
    growth += line_set_join(&r->written, &written);
    line_set_free(&written);
    return growth;
}

static uint64_t after_launch(void *context, size_t launch, const line_set *by_site) {
    end_arrays(context, launch);
    return end_pcs(context, launch, by_site);
}

static void put_arrays_of_whole_run(read_only *r) {
    for (uint32_t array = 0; array < r->whole_run.arrays.count; array++) {
        array_launches seen = r->launches[array];
        if (!seen.launches)
            continue;
        put_array_row(r, BLANK_COUNT, &r->whole_run, array);
        put_array(r, r->view, &r->whole_run, array);
        if (is_read_only(&r->whole_run.arrays.items[array]))
            table_put_text(r->view, "yes");
        else if (seen.read_only_launches)
            table_put_format(r->view, "in %zu of %zu launches", (size_t)seen.read_only_launches,
                             (size_t)seen.launches);
        else
            table_put_text(r->view, "no");
    }
    table_sort(r->view, "loads", true);
}

static void put_pcs_of_whole_run(read_only *r) {
    for (uint32_t pc = 0; pc < r->loaded.count; pc++) {
        if (!r->is_selected.items[pc])
            continue;
        r->loads++;
        r->read_only_loads += put_pc_row(r, BLANK_COUNT, pc, &r->loaded.items[pc], &r->written);
    }
}

static bool scan(void *state, locality_run *run, ws_error *error) {
    read_only *r = state;
    r->launches = NEW(array_launches, array_count(run->arrays));
    footprint_job job = {.unit = OF_SECTORS,
                         .with_writes = true,
                         .before_launch = before_launch,
                         .on_request = on_request,
                         .after_launch = after_launch,
                         .context = r};
    pc_survey survey = {
        .trace = run->setup->trace, .layout = run->layout, .max_memory = run->setup->max_memory};
    bool ok = footprint_scan(&survey, &job, error);
    if (ok) {
        put_arrays_of_whole_run(r);
        put_pcs_of_whole_run(r);
    }
    for (size_t pc = 0; pc < r->loaded.count; pc++)
        line_set_free(&r->loaded.items[pc]);
    line_set_free(&r->written);
    return ok;
}

static void free_uses(array_uses *uses) {
    free(uses->arrays.items);
    free(uses->touched.items);
}

static void finish(void *state, locality_run *run) {
    read_only *r = state;
    if (r->loads)
        table_put_format(run->summary,
                         "Loads that read nothing that the trace writes: %zu of %zu PCs "
                         "(--table read_only_pcs).",
                         r->read_only_loads, r->loads);
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        free_uses(&r->threads[thread]);
    free_uses(&r->whole_run);
    free(r->threads);
    free(r->launches);
    free(r->map.items);
    free(r->loaded.items);
    free(r->is_selected.items);
}

const locality_analysis read_only_analysis = {
    .tables = {"read_only_arrays", "read_only_pcs"},
    .needs = NEEDS_ARRAYS,
    .state_bytes = sizeof(read_only),
    .start = start,
    .scan = scan,
    .finish = finish,
};
