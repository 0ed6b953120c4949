#include "analyzer/caches/future.h"

#include "base/hash.h"

// Neighbouring lines share an entry, as they are often used together.
enum { PAGE_LINES = 4 };

typedef struct {
    uint32_t last_tick[PAGE_LINES]; // the low half; 0 for none
} future_page;

NUMBER_MAP(future_pages, future_page) // NOLINT(clang-analyzer-*): inside khash

static void match(future *f) {
    enum { AHEAD = 16, MOST_FIRST_BUCKETS = 1 << 14 };
    const uint64_t *lines = f->unmatched.items;
    size_t count = f->unmatched.count;
    if (!count)
        return;
    if (!f->pages) {
        f->pages = kh_init(future_pages);
        kh_resize(future_pages, f->pages, (khint_t)MIN(count / 2, MOST_FIRST_BUCKETS));
    }
    VECTOR_RESERVE(f->distances, count);
    future_page *page = NULL;
    for (size_t i = 0; i < count; i++) {
        MAP_PREFETCH(f->pages, hash_number(lines[MIN(i + AHEAD, count - 1)] / PAGE_LINES));
        if (!page || lines[i] / PAGE_LINES != lines[i - 1] / PAGE_LINES)
            page = future_pages_at(f->pages, lines[i] / PAGE_LINES);
        uint32_t *now = &f->distances.items[f->distances.count++];
        uint32_t *last = &page->last_tick[lines[i] % PAGE_LINES];
        uint32_t tick = (uint32_t)f->distances.count, distance = *last ? tick - *last : 0;
        *(now - distance) = distance;
        *now = 0;
        *last = tick;
    }
    f->unmatched.count = 0;
}

static size_t count_unmatched(const future *futures, size_t count) {
    size_t accesses = 0;
    for (size_t i = 0; i < count; i++)
        accesses += futures[i].unmatched.count;
    return accesses;
}

void futures_catch_up(future *futures, size_t count) {
    enum { MANY_ACCESSES = 1 << 21 };
    if (count_unmatched(futures, count) < MANY_ACCESSES)
        return;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++)
        match(&futures[i]);
}

void futures_forget_lines(future *futures, size_t count) {
    enum { FEWEST_PARALLEL_ACCESSES = 1 << 15 };
    bool parallel = count_unmatched(futures, count) >= FEWEST_PARALLEL_ACCESSES;
#pragma omp parallel for schedule(dynamic) if (parallel)
    for (future *f = futures; f < futures + count; f++) {
        match(f);
        kh_destroy(future_pages, f->pages);
        free(f->unmatched.items);
        *f = (future){.distances = f->distances};
    }
}

uint64_t future_bytes(const future *f) {
    return f->distances.count * sizeof *f->distances.items +
           f->unmatched.count * sizeof *f->unmatched.items + (f->pages ? MAP_BYTES(f->pages) : 0);
}

void future_free(future *f) {
    kh_destroy(future_pages, f->pages);
    free(f->distances.items);
    free(f->unmatched.items);
}
