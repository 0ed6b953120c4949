#include "policies/partition.h"

#include <metis.h>

// With fewer blocks than this to a part, METIS's k-way method leaves parts empty or overfull.
enum { SMALLEST_KWAY_PART = 32 };

bool partitioner_open(partitioner *p, const schedule_setup *setup, ws_error *error) {
    *p = (partitioner){.scratch = NEW(uint32_t, setup->blocks)};
    return setup->find_graph(setup, &p->graph, error);
}

void partitioner_free(partitioner *p) {
    block_graph_free(&p->graph);
    free(p->scratch);
}

// A tournament: the leaves are the second half, and each other entry is the greater of its two.
static void set_key(uint64_t *keys, size_t leaf, uint64_t key) {
    for (keys[leaf] = key; leaf > 1; leaf /= 2)
        keys[leaf / 2] = MAX(keys[leaf], keys[leaf ^ 1]);
}

// Never 0, which marks a vertex that is in the tree.
static uint64_t key_of(uint32_t vertex, uint32_t weight) {
    return (uint64_t)weight << 32 | ~vertex;
}

void order_by_spanning_tree(partitioner *p, uint32_t *members, uint32_t count) {
    block_graph g = block_graph_among(&p->graph, members, count, p->scratch);
    uint64_t *keys = NEW(uint64_t, 2 * (size_t)count), *leaves = keys + count;
    uint32_t *before = memcpy(NEW(uint32_t, count), members, count * sizeof *members);
    for (uint32_t v = 0; v < count; v++)
        set_key(keys, (size_t)count + v, key_of(v, 0));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t v = ~(uint32_t)keys[1];
        members[i] = before[v];
        set_key(keys, (size_t)count + v, 0);
        FOR_EACH_EDGE (edge, &g, v)
            if (leaves[edge->other] && leaves[edge->other] < key_of(edge->other, edge->weight))
                set_key(keys, (size_t)count + edge->other, key_of(edge->other, edge->weight));
    }
    free(before);
    free(keys);
    block_graph_free(&g);
}

// Weights are scaled down until their sum fits METIS's 32 bits.
static int run_metis(const block_graph *g, idx_t parts, real_t *shares, idx_t *part_of) {
    size_t edges = edge_count(g);
    idx_t *first = NEW(idx_t, (size_t)g->vertices + 1), *others = NEW(idx_t, edges),
          *weights = NEW(idx_t, edges);
    uint64_t sum = 0;
    for (size_t i = 0; i < edges; i++)
        sum += g->edges[i].weight;
    for (size_t i = 0; i < edges; i++) {
        others[i] = (idx_t)g->edges[i].other;
        weights[i] = (idx_t)((g->edges[i].weight - 1) / (sum / (INT32_MAX / 2) + 1) + 1);
    }
    for (size_t v = 0; v <= g->vertices; v++)
        first[v] = (idx_t)g->first[v];
    idx_t options[METIS_NOPTIONS], vertices = (idx_t)g->vertices, constraints = 1, cut = 0;
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = 1;
    int status = 0;
#pragma omp critical(metis) // its random numbers are global
    status = (shares ? METIS_PartGraphRecursive
                     : METIS_PartGraphKway)(&vertices, &constraints, first, others, NULL, NULL,
                                            weights, &parts, shares, NULL, options, &cut, part_of);
    free(first);
    free(others);
    free(weights);
    return status;
}

// Sorts the members by part. Without edges, the parts are equal runs of them as they stand.
static bool partition(partitioner *p, uint32_t *members, uint32_t count, uint32_t parts,
                      real_t *shares, uint32_t *ends, ws_error *error) {
    block_graph g = block_graph_among(&p->graph, members, count, p->scratch);
    idx_t *part_of = NEW(idx_t, count);
    for (uint32_t i = 0; i < count; i++)
        part_of[i] = (idx_t)((uint64_t)i * parts / count);
    bool ok = !edge_count(&g) || run_metis(&g, (idx_t)parts, shares, part_of) == METIS_OK;
    if (ok) {
        uint32_t *before = memcpy(NEW(uint32_t, count), members, count * sizeof *members);
        memset(ends, 0, parts * sizeof *ends);
        for (uint32_t i = 0; i < count; i++)
            ends[part_of[i]]++;
        for (uint32_t part = 0, start = 0; part < parts; part++) {
            start += ends[part];
            ends[part] = start - ends[part];
        }
        for (uint32_t i = 0; i < count; i++)
            members[ends[part_of[i]]++] = before[i];
        free(before);
    }
    free(part_of);
    block_graph_free(&g);
    return ok || FAIL(error, "METIS could not divide a graph of %u blocks", count);
}

bool bisect(partitioner *p, uint32_t *members, uint32_t count, uint32_t left, ws_error *error) {
    if (count <= 2 || !left || left == count)
        return true;
    real_t share = (real_t)left / (real_t)count;
    uint32_t ends[2];
    return partition(p, members, count, 2, (real_t[]){share, 1 - share}, ends, error);
}

static bool divide_by_halves(partitioner *p, uint32_t *members, uint32_t start, uint32_t end,
                             uint32_t parts, uint32_t *ends, ws_error *error) {
    ends[parts - 1] = end;
    uint32_t half = parts / 2, count = end - start;
    uint32_t left = (uint32_t)(((uint64_t)count * half + parts - 1) / parts);
    return parts == 1 ||
           (bisect(p, members + start, count, left, error) &&
            divide_by_halves(p, members, start, start + left, half, ends, error) &&
            divide_by_halves(p, members, start + left, end, parts - half, ends + half, error));
}

bool divide(partitioner *p, uint32_t *members, uint32_t count, uint32_t parts, uint32_t *ends,
            ws_error *error) {
    if (parts == 1 || count / parts < SMALLEST_KWAY_PART)
        return divide_by_halves(p, members, 0, count, parts, ends, error);
    return partition(p, members, count, parts, NULL, ends, error);
}
