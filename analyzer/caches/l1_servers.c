// An instance of l1_serve.h for each form of cache. Compiled for each instruction set.
#include "analyzer/caches/l1_serve.h"

ALWAYS_INLINE uint64_t serve_each(l1_cache *l1, const request *requests, size_t count,
                                  counters *rows, cache_form form, l1_server *if_rare) {
    const request *last = &requests[count - 1];
    if (form == FORM_GROWING)
        cache_prefetch_grown(&l1->cache, requests->lines, last->lines + last->line_count);
    uint64_t done = 0;
    for (const request *q = requests; q <= last; q++) {
        if (if_rare && UNLIKELY(q->site->hints & RARE_HINTS))
            done = if_rare(l1, q, 1, rows);
        else
            done = l1_serve(l1, q, 0, pool_locate(q->lines->line), &rows[q->row], form, if_rare);
        if (!if_rare && l1->observed)
            l1->outcomes += q->line_count;
    }
    return done;
}

#define DEFINE_SERVER(name, form, if_rare)                                                         \
    static __attribute__((noinline)) uint64_t name(l1_cache *l1, const request *requests,          \
                                                   size_t count, counters *rows) {                 \
        return serve_each(l1, requests, count, rows, form, if_rare);                               \
    }
#define DEFINE_SERVERS(form)                                                                       \
    DEFINE_SERVER(any_##form, form, NULL)                                                          \
    DEFINE_SERVER(usual_##form, form, any_##form)

DEFINE_SERVERS(FORM_LRU)
DEFINE_SERVERS(FORM_HOOKED)
DEFINE_SERVERS(FORM_ANY_WAYS)
DEFINE_SERVERS(FORM_GROWING)
DEFINE_SERVERS(FORM_POOL)

static bool is_usual(const l1_cache *l1) {
    const gpu *g = l1->gpu;
    const ws_policy *policy = l1->cache.policy;
    bool l2_left_out = g->l2.cache.size && !l1->l2;
    return (l2_left_out || (is_laid_out_as_l2(l1) && l1->l2->shape.index == INDEX_HASH)) &&
           !l1->observed && !l1->absent && !l1->l2_marks && !policy->skips &&
           !(policy->flags & WS_ALWAYS_HITS) && g->l1.write == WRITE_THROUGH &&
           g->l1.local_write == WRITE_THROUGH && g->l1.write_allocate == ALLOCATE_LAZY;
}

void ISA(l1_choose_server)(l1_cache *l1) {
    static l1_server *const servers[][2] = {
        {any_FORM_LRU, usual_FORM_LRU},           {any_FORM_HOOKED, usual_FORM_HOOKED},
        {any_FORM_ANY_WAYS, usual_FORM_ANY_WAYS}, {any_FORM_GROWING, usual_FORM_GROWING},
        {any_FORM_POOL, usual_FORM_POOL},
    };
    l1->usual = is_usual(l1);
    l1->serve = servers[l1->cache.form][l1->usual];
}
