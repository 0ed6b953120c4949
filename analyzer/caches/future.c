#include "analyzer/caches/future.h"

#include "base/hash.h"

// Neighbouring lines share an entry, as they are often used together.
enum { PAGE_LINES = 4 };

typedef struct {
    uint32_t last_tick[PAGE_LINES]; // the low half; 0 for none
} future_page;

NUMBER_MAP(future_pages, future_page) // NOLINT(clang-analyzer-*): inside khash

void future_match(future *f) {
    enum { AHEAD = 16 };
    const uint64_t *lines = f->unmatched.items;
    size_t count = f->unmatched.count;
    if (!count)
        return;
    f->pages = f->pages ? f->pages : kh_init(future_pages);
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

void future_forget_lines(future *f) {
    future_match(f);
    kh_destroy(future_pages, f->pages);
    f->pages = NULL;
}

uint64_t future_bytes(const future *f) {
    return (f->distances.count + f->unmatched.count) * sizeof(uint32_t) +
           (f->pages ? MAP_BYTES(f->pages) : 0);
}

void future_free(future *f) {
    kh_destroy(future_pages, f->pages);
    free(f->distances.items);
    free(f->unmatched.items);
}
