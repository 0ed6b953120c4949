#include "analyzer/divergence/uses.h"

enum { ADDRESS_BUCKET_BITS = 10, ADDRESS_BUCKETS = 1 << ADDRESS_BUCKET_BITS };

use_set use_set_of(size_t sites) {
    return (use_set){.places = kh_init(numbers), .recent = NEW(struct recent_use, sites)};
}

static void use_free(site_use *use) {
    free(use->by_sectors.items);
    free(use->by_lines.items);
    free(use->atomics.items);
    kh_destroy(numbers, use->strides);
}

void use_set_free(use_set *set) {
    for (size_t i = 0; i < set->uses.count; i++)
        use_free(&set->uses.items[i]);
    free(set->uses.items);
    free(set->recent);
    kh_destroy(numbers, set->places);
    *set = (use_set){0};
}

size_t use_place(use_set *set, uint32_t site, uint32_t array) {
    uint64_t *place = numbers_at(set->places, (uint64_t)site << 32 | array);
    if (!*place) {
        VECTOR_PUSH(set->uses,
                    (site_use){site, array, .lowest = UINT64_MAX, .least_phase = UINT64_MAX});
        *place = set->uses.count;
    }
    return *place - 1;
}

static void add_stride(site_use *use, uint64_t stride, uint64_t weight) {
    if (!weight)
        return;
    use->strides = use->strides ? use->strides : kh_init(numbers);
    *numbers_at(use->strides, stride) += weight;
}

static void end_stride_run(site_use *use) {
    add_stride(use, use->totals.stride, use->totals.stride_weight);
    use->totals.stride = use->totals.stride_weight = 0;
}

static void count_stride(site_use *use, uint64_t address, uint64_t stride, uint64_t weight) {
    if (stride != use->totals.stride)
        end_stride_run(use);
    use->totals.stride = stride;
    use->totals.stride_weight += weight;
    use->least_phase = MIN(use->least_phase, address % stride);
    use->most_phase = MAX(use->most_phase, address % stride);
}

static void count_atomics(site_use *use, const record *r, uint64_t lanes) {
    uint64_t scratch[WS_LANES] = {0};
    const uint64_t *addresses = record_addresses(r, scratch);
    VECTOR_COVER(use->atomics, ADDRESS_BUCKETS);
    for (uint64_t i = 0; i < lanes; i++)
        use->atomics.items[addresses[i] * GOLDEN_RATIO >> (64 - ADDRESS_BUCKET_BITS)]++;
}

void use_count(site_use *use, const record *r, const ws_site *site, const access_facts *facts,
               uint64_t block) {
    const access_counts *c = &facts->counts;
    uint64_t weight = c->sectors + c->wavefronts, address = record_first_address(r);
    access_counts_add(&use->totals.counts, c);
    use->totals.patterns[facts->pattern] += weight;
    count_list_add(&use->by_sectors, c->sectors, 1);
    count_list_add(&use->by_lines, c->lines, 1);
    use->lowest = MIN(use->lowest, address - facts->below);
    use->highest = MAX(use->highest, address + facts->above);
    if (facts->pattern == STRIDED)
        count_stride(use, address, facts->stride, weight);
    if (c->atomic_lanes && site->space == WS_GLOBAL)
        count_atomics(use, r, c->atomic_lanes);
    uint64_t cost = weight * (WS_LANES + 1) + c->lanes + c->smem_lanes;
    if (UNLIKELY(cost > use->sample_cost)) {
        use->sample_cost = cost;
        use->sample_block = block;
        memcpy(&use->sample, r, r->words * sizeof(uint64_t));
    }
}

void use_merge(site_use *sum, site_use *more) {
    end_stride_run(sum);
    end_stride_run(more);
    totals_add(&sum->totals, &more->totals);
    for (khint_t at = 0; more->strides && at != kh_end(more->strides); at++)
        if (kh_exist(more->strides, at))
            add_stride(sum, kh_key(more->strides, at), kh_val(more->strides, at));
    count_list_merge(&sum->by_sectors, &more->by_sectors);
    count_list_merge(&sum->by_lines, &more->by_lines);
    count_list_merge(&sum->atomics, &more->atomics);
    sum->lowest = MIN(sum->lowest, more->lowest);
    sum->highest = MAX(sum->highest, more->highest);
    sum->least_phase = MIN(sum->least_phase, more->least_phase);
    sum->most_phase = MAX(sum->most_phase, more->most_phase);
    if (more->sample_cost > sum->sample_cost ||
        (more->sample_cost == sum->sample_cost && more->sample_block < sum->sample_block)) {
        sum->sample = more->sample;
        sum->sample_cost = more->sample_cost;
        sum->sample_block = more->sample_block;
    }
}

// The fullest bucket holds the busiest address, and its share of all the others.
static uint64_t busiest_address(const count_list *buckets) {
    uint64_t fullest = 0, all = 0;
    for (size_t i = 0; i < buckets->count; i++) {
        fullest = MAX(fullest, buckets->items[i]);
        all += buckets->items[i];
    }
    return fullest - (all - fullest) / (ADDRESS_BUCKETS - 1);
}

void use_settle(site_use *use) {
    access_totals *t = &use->totals;
    end_stride_run(use);
    for (khint_t at = 0; use->strides && at != kh_end(use->strides); at++) {
        if (!kh_exist(use->strides, at))
            continue;
        uint64_t stride = kh_key(use->strides, at), weight = kh_val(use->strides, at);
        if (weight > t->stride_weight || (weight == t->stride_weight && stride < t->stride)) {
            t->stride = stride;
            t->stride_weight = weight;
        }
    }
    t->busiest_address = busiest_address(&use->atomics);
}
