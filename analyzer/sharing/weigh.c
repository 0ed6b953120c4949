#include "analyzer/sharing/weigh.h"

#include "analyzer/footprint/memory_budget.h"
#include "base/sort.h"

// Lines with so few users cost no more than a multiple of reading them, so they always count.
enum { NEVER_CROWDED = 4 };

// One block's place in a group.
typedef struct {
    uint32_t group, member;
} membership;

typedef struct {
    const sharing *sharing;
    weighing_rule rule;
    uint32_t cap;
    uint32_t *first; // by vertex, in `memberships`
    membership *memberships;
    uint32_t *weights; // by vertex, for the row in hand; zeros between rows
    uint64_t *touched, *sorted;
    VECTOR(block_edge) edges;
} scales;

static void list_memberships(scales *w) {
    const sharing *s = w->sharing;
    w->first = NEW(uint32_t, s->blocks.count + 2);
    w->memberships = NEW(membership, s->member_count);
    uint32_t *next = w->first + 1;
    for (size_t i = 0; i < s->member_count; i++)
        next[s->members[i] + 1]++;
    for (size_t v = 0; v < s->blocks.count; v++)
        next[v + 1] += next[v];
    for (uint32_t g = 0, i = 0; g < s->groups.count; g++)
        for (uint32_t end = i + s->groups.items[g].size; i < end; i++)
            w->memberships[next[s->members[i]]++] = (membership){g, i};
}

// The members that one of them is joined to.
typedef struct {
    const uint32_t *begin, *end;
    uint32_t lines;
} partners;

ALWAYS_INLINE partners partners_of(const scales *w, membership m) {
    const sharing *s = w->sharing;
    const sharer_group *g = &s->groups.items[m.group];
    uint32_t begin = s->between ? g->first + g->early : m.member + 1, end = g->first + g->size;
    if (g->size > w->cap)
        end = MIN(end, begin + w->rule.chains_crowds);
    return (partners){s->members + begin, s->members + end, g->lines};
}

static void emit_edge(scales *w, uint32_t other) {
    w->edges.items[w->edges.count] = (block_edge){other, w->weights[other]};
    w->edges.count += w->weights[other] != 0;
    w->weights[other] = 0;
}

// While a row has few pairs, its partners are listed. After that it is quicker to look at them all.
static void weigh_row(scales *w, uint32_t vertex) {
    enum { SORTING_COST = 8, LOOK_AHEAD = 16 };
    uint32_t vertices = (uint32_t)w->sharing->blocks.count, *weights = w->weights;
    size_t pairs = 0, touched = 0, few = (vertices - vertex) / SORTING_COST;
    for (uint32_t i = w->first[vertex]; i < w->first[vertex + 1]; i++) {
        if (i + LOOK_AHEAD < w->sharing->member_count) {
            __builtin_prefetch(&w->sharing->groups.items[w->memberships[i + LOOK_AHEAD].group]);
            __builtin_prefetch(&w->sharing->members[w->memberships[i + LOOK_AHEAD].member]);
        }
        partners p = partners_of(w, w->memberships[i]);
        pairs += (size_t)(p.end - p.begin);
        for (const uint32_t *other = p.begin; pairs <= few && other < p.end; other++) {
            w->touched[touched] = *other;
            touched += !weights[*other];
        }
#pragma GCC unroll 4
        for (const uint32_t *other = p.begin; other < p.end; other++)
            weights[*other] += p.lines;
    }
    VECTOR_RESERVE(w->edges, pairs <= few ? touched : vertices - vertex);
    if (pairs <= few) {
        const uint64_t *others =
            radix_sort(w->touched, w->sorted, touched, 0, bit_length(vertices));
        for (size_t i = 0; i < touched; i++)
            emit_edge(w, (uint32_t)others[i]);
    } else {
        for (uint32_t other = vertex + 1; other < vertices; other++)
            emit_edge(w, other);
    }
}

// Stops early, with false, once there are more than `most_edges`.
static bool weigh_rows(scales *w, size_t *first, uint64_t most_edges) {
    w->edges.count = 0;
    for (uint32_t v = 0; v < w->sharing->blocks.count; v++) {
        if (v < w->sharing->early_vertices)
            weigh_row(w, v);
        first[v + 1] = w->edges.count;
        if (w->edges.count > most_edges)
            return false;
    }
    return true;
}

// The highest cap that leaves at most `*pairs`, which becomes the number that it does leave.
static uint32_t cap_within(const sharing *s, uint64_t *pairs, uint64_t most_edges) {
    uint64_t *by_size = NEW(uint64_t, s->blocks.count + 1), sum = 0;
    size_t crowded = s->blocks.count + 1; // from this size, one group alone has too many edges
    for (const sharer_group *g = s->groups.items; g < s->groups.items + s->groups.count; g++) {
        by_size[g->size] += group_pairs(s, g);
        crowded = group_pairs(s, g) > most_edges ? MIN(crowded, g->size) : crowded;
    }
    uint32_t cap = NEVER_CROWDED;
    for (uint32_t size = 0; size < crowded && by_size[size] <= *pairs - sum; size++) {
        sum += by_size[size];
        cap = by_size[size] ? MAX(cap, size) : cap;
    }
    free(by_size);
    *pairs = sum;
    return cap;
}

// How many edges the pairs make is known only by trying.
static bool weigh_within_limits(scales *w, size_t *first, ws_error *error) {
    uint64_t affordable = w->rule.max_memory / 2 / sizeof(block_edge);
    for (uint64_t pairs = w->rule.most_pairs;; pairs = MAX(pairs / 4, w->rule.most_edges)) {
        w->cap = w->rule.max_sharers ? w->rule.max_sharers
                                     : cap_within(w->sharing, &pairs, w->rule.most_edges);
        bool last = w->rule.max_sharers || w->cap == NEVER_CROWDED || pairs <= w->rule.most_edges;
        if (weigh_rows(w, first, last ? affordable : MIN(affordable, w->rule.most_edges)))
            return true;
        if (w->edges.count > affordable)
            return fail_over_budget(error, "hold the graph's edges", w->rule.max_memory);
    }
}

bool weigh_edges(const sharing *s, weighing_rule rule, weighed_graph *out, ws_error *error) {
    size_t vertices = s->blocks.count;
    scales w = {s, rule, .weights = NEW(uint32_t, vertices), .touched = NEW(uint64_t, vertices),
                .sorted = NEW(uint64_t, vertices)};
    list_memberships(&w);
    *out = (weighed_graph){.graph = {(uint32_t)vertices, NEW(size_t, vertices + 1), NULL}};
    VECTOR_RESERVE(w.edges, 1);
    bool ok = weigh_within_limits(&w, out->graph.first, error);
    out->graph.edges = w.edges.items;
    for (size_t g = 0; g < s->groups.count; g++) {
        out->shared_lines += s->groups.items[g].lines;
        out->crowded_lines += s->groups.items[g].size > w.cap ? s->groups.items[g].lines : 0;
    }
    out->max_sharers = out->crowded_lines ? w.cap : 0;
    void *arrays[] = {w.first, w.memberships, w.weights, w.touched, w.sorted};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    return ok;
}
