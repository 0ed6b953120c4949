// For the selectors that rank a kernel's loads by some score of their profiles.
#include "analyzer/selectors/pc_selection.h"

typedef struct {
    double score;
    uint64_t pc;
    size_t site;
} scored_load;

static int best_first(const void *left, const void *right) {
    const scored_load *a = left, *b = right;
    if (a->score != b->score)
        return ORDER_OF(b->score, a->score);
    return a->pc != b->pc ? ORDER_OF(a->pc, b->pc) : ORDER_OF(a->site, b->site);
}

bool pcs_mark_best(pc_survey *survey, load_score *score, uint64_t count, pc_marks marks,
                   ws_error *error) {
    if (!pc_profile(survey, error))
        return false;
    VECTOR(scored_load) loads = {0};
    for (size_t k = 0; k < survey->trace->kernels.count; k++) {
        const trace_kernel *kernel = &survey->trace->kernels.items[k];
        loads.count = 0;
        for (size_t i = 0; i < kernel->sites.count; i++)
            if (survey->profiles[k][i].sectors)
                VECTOR_PUSH(loads, (scored_load){score(&survey->profiles[k][i]),
                                                 kernel->sites.items[i].pc, i});
        VECTOR_SORT(loads, best_first);
        uint64_t wanted = count ? count : (loads.count + 2) / 3;
        for (size_t i = 0; i < MIN(wanted, loads.count); i++)
            marks[k][loads.items[i].site] = true;
    }
    free(loads.items);
    return true;
}
