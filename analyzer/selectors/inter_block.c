#include "analyzer/footprint/footprint.h"
#include "analyzer/footprint/line_index.h"
#include "analyzer/selectors/pc_selection.h"
#include "base/cpu_cache.h"

#include <omp.h>

#define MANY_BLOCKS UINT64_MAX

// One thread's part of a launch.
typedef struct {
    line_index index;
    VECTOR(uint64_t) blocks; // by line number: the one that loads it, or MANY_BLOCKS
    APART_FROM_OTHER_THREADS;
} line_loaders;

typedef struct {
    const trace *trace;
    line_loaders *threads;
    footprints shared; // the lines that, in some launch, another block also loaded
} block_lines;

static void add_loader(line_loaders *loaders, uint64_t line, uint64_t block) {
    uint32_t number = line_index_of(&loaders->index, line);
    if (number == loaders->blocks.count)
        VECTOR_PUSH(loaders->blocks, block);
    else if (loaders->blocks.items[number] != block)
        loaders->blocks.items[number] = MANY_BLOCKS;
}

static void on_request(void *context, int thread, const scanned_request *q) {
    for (uint32_t i = 0; i < q->line_count; i++)
        add_loader(&((block_lines *)context)->threads[thread], q->lines[i].line, q->block);
}

static uint64_t thread_bytes(void *context, int thread) {
    const line_loaders *loaders = &((block_lines *)context)->threads[thread];
    return line_index_bytes(&loaders->index) + VECTOR_BYTES(loaders->blocks);
}

// The lines that several blocks of the launch load. It empties each thread's loaders.
static line_set take_shared_lines(line_loaders *threads) {
    line_set lines = {0};
    for (int thread = omp_get_max_threads(); thread--;) {
        line_loaders *from = &threads[thread];
        for (size_t i = 0; i < from->blocks.count; i++) {
            if (thread)
                add_loader(&threads[0], from->index.lines.items[i], from->blocks.items[i]);
            else if (from->blocks.items[i] == MANY_BLOCKS)
                line_set_add(&lines, from->index.lines.items[i]);
        }
        line_index_clear(&from->index);
        free(from->blocks.items);
        *from = (line_loaders){0};
    }
    return lines;
}

static uint64_t after_launch(void *context, size_t launch, const line_set *by_site) {
    block_lines *b = context;
    uint32_t kernel = b->trace->launches.items[launch].info.kernel;
    line_set lines = take_shared_lines(b->threads);
    uint64_t growth = 0;
    for (size_t site = 0; site < b->trace->kernels.items[kernel].sites.count; site++)
        growth += line_set_join_common(&b->shared[kernel][site], &by_site[site], &lines);
    line_set_free(&lines);
    return growth;
}

static bool select_inter_block(pc_survey *survey, const char *argument, pc_marks marks,
                               ws_error *error) {
    (void)argument;
    const trace *t = survey->trace;
    block_lines b = {t, NEW(line_loaders, (size_t)omp_get_max_threads()), footprints_new(t)};
    footprint_job job = {OF_LINES,
                         .on_request = on_request,
                         .after_launch = after_launch,
                         .thread_bytes = thread_bytes,
                         .context = &b,
                         .totals = footprints_new(t)};
    bool ok = footprint_scan(survey, &job, error);
    for (size_t k = 0; k < t->kernels.count; k++)
        for (size_t site = 0; site < t->kernels.items[k].sites.count; site++)
            marks[k][site] =
                2 * line_set_count(&b.shared[k][site]) > line_set_count(&job.totals[k][site]);
    footprints_free(t, job.totals);
    footprints_free(t, b.shared);
    free(b.threads);
    return ok;
}

static const pc_selector inter_block = {
    .description = {.name = "inter-block",
                    .summary = "Loads most of whose lines another block of the launch also loads"},
    .select = select_inter_block,
};
REGISTER(pc_selectors, inter_block);
